// No test may find a real key, or the address of a real provider.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|OPENAI|XAI|OPENROUTER|OLLAMA|TEAMLOG)_/.test(name)) delete process.env[name];
}
