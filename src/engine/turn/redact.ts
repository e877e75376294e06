/** A shorter value is a placeholder and no secret, and taking it out would mangle ordinary text. */
const SHORTEST_SECRET = 8;

export function redactor(secrets: readonly string[]): (text: string) => string {
  const hidden = secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
  return (text) => hidden.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
