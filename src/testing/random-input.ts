/** Values that fit a JSON Schema. A draw of 0 always gives the simplest, which is what shrinking tends to. */
import { isRecord, type Json, type JsonObject, own } from "../base/json.ts";

export interface Sampler {
  /** A whole number from 0 up to, but not including, the bound. */
  draw(bound: number): number;
  /** What a string of this property may be. Few choices make members meet on the same values. */
  words(property: string): readonly string[];
}

/** From this depth on, only what a schema requires is filled in, so that a recursive one ends. */
const LEAN_DEPTH = 6;
const DEEPEST = 40;
const FORMATS: Readonly<Record<string, string>> = {
  email: "a@example.com",
  uri: "https://example.com/a",
  uuid: "00000000-0000-4000-8000-000000000000",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  hostname: "example.com",
  duration: "PT1H",
  date: "2000-01-01",
  time: "00:00:00",
  "date-time": "2000-01-01T00:00:00Z",
};

const numberOr = (value: Json | undefined, otherwise: number): number =>
  typeof value === "number" ? value : otherwise;
const listOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);
const objectOf = (value: Json | undefined): JsonObject =>
  isRecord(value) ? (value as JsonObject) : {};

export function pick<T>(choices: readonly T[], sampler: Sampler): T | undefined {
  return choices[choices.length > 1 ? sampler.draw(choices.length) : 0];
}

function randomNumber(schema: JsonObject, sampler: Sampler): number {
  const isWhole = schema.type === "integer";
  const [above, below] = [
    numberOr(schema.exclusiveMinimum, -Infinity),
    numberOr(schema.exclusiveMaximum, Infinity),
  ];
  const [least, most] = [numberOr(schema.minimum, above), numberOr(schema.maximum, below)];
  const step = numberOr(schema.multipleOf, 1);
  const onStep = (value: number): number =>
    schema.multipleOf === undefined ? value : Math.ceil(value / step) * step;
  const candidates = [
    step,
    2 * step,
    100 * step,
    0,
    -step,
    least,
    least + step,
    most - step,
    most,
    (least + most) / 2,
  ].map(onStep);
  const fits = (value: number): boolean =>
    value >= least &&
    value <= most &&
    value > above &&
    value < below &&
    (!isWhole || Number.isInteger(value));
  return pick([...new Set(candidates)].filter(fits), sampler) ?? 0;
}

function randomString(schema: JsonObject, property: string, sampler: Sampler): string {
  const formatted = typeof schema.format === "string" ? FORMATS[schema.format] : undefined;
  const word = formatted ?? pick(sampler.words(property), sampler) ?? "";
  return word
    .padEnd(numberOr(schema.minLength, 0), "a")
    .slice(0, numberOr(schema.maxLength, Infinity));
}

export function randomInput(root: JsonObject, sampler: Sampler): Json {
  function resolve(reference: string): Json | undefined {
    return reference
      .split("/")
      .slice(1)
      .reduce<Json | undefined>((schema, key) => objectOf(schema)[key], root);
  }

  function object(schema: JsonObject, depth: number): JsonObject {
    const required = listOf(schema.required);
    const declared = objectOf(schema.properties);
    const optional = Object.keys(declared).filter(
      (name) => !required.includes(name) && depth < LEAN_DEPTH && sampler.draw(4) === 3,
    );
    const names = [...required.map(String), ...optional];
    return Object.fromEntries(
      names.map((name) => [
        name,
        value(own(declared, name) ?? schema.additionalProperties, name, depth + 1),
      ]),
    );
  }

  function array(schema: JsonObject, property: string, depth: number): Json[] {
    const length = Math.min(
      numberOr(schema.minItems, 0) + (depth < LEAN_DEPTH ? sampler.draw(3) : 0),
      numberOr(schema.maxItems, Infinity),
    );
    const items = Array.isArray(schema.items) ? schema.items : Array(length).fill(schema.items);
    return items.map((item) => value(item, property, depth + 1));
  }

  function value(given: Json | undefined, property: string, depth: number): Json {
    const schema = objectOf(given);
    if (depth > DEEPEST) return null;
    if (schema.const !== undefined) return schema.const;
    if (typeof schema.$ref === "string") return value(resolve(schema.$ref), property, depth + 1);
    const listed = listOf(schema.enum ?? schema.examples);
    if (listed.length > 0) return pick(listed, sampler) ?? null;
    const branches = listOf(schema.anyOf ?? schema.oneOf ?? schema.allOf);
    if (branches.length > 0) return value(pick(branches, sampler), property, depth);

    switch (Array.isArray(schema.type) ? pick(schema.type, sampler) : schema.type) {
      case "object":
        return object(schema, depth);
      case "array":
        return array(schema, property, depth);
      case "number":
      case "integer":
        return randomNumber(schema, sampler);
      case "boolean":
        return sampler.draw(2) === 1;
      case "null":
        return null;
      default:
        return randomString(schema, property, sampler);
    }
  }

  return value(root, "", 0);
}
