/* JSON that rounds no integer. Node 18 and 20 cannot hook into how numbers are parsed or printed,
 * so long integers pass through the built-in functions as strings with a random prefix. */
import { randomUUID } from "node:crypto";

const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;
const decoder = new TextDecoder("utf-8", { fatal: true });

/** Parses JSON. An integer beyond `Number.MAX_SAFE_INTEGER` becomes a bigint. */
export function decodeJson(data: Uint8Array): unknown {
  const text = decoder.decode(data);
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

/** Writes JSON, with bigints as numbers. Refuses what `JSON.stringify` would silently lose. */
export function encodeJson(data: unknown): Uint8Array {
  const text = JSON.stringify(data, (key, value: unknown) => {
    const isLost =
      typeof value === "number"
        ? !Number.isFinite(value)
        : value instanceof Map || value instanceof Set;
    if (isLost) throw new TypeError(`JSON cannot hold ${String(value)}, at the key "${key}"`);
    return typeof value === "bigint" ? `${MARK}${value}` : value;
  }) as string | undefined;
  if (text === undefined) throw new TypeError(`JSON cannot hold a value of type ${typeof data}`);
  return Buffer.from(text.replace(MARKED, "$1"));
}
