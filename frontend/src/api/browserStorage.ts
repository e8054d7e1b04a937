import { parseJson, writeJson } from "./json";

// What the server has not confirmed yet is kept here. The storage may be full, or forbidden.

export function readStored<T>(key: string): T | undefined {
  try {
    return (parseJson(localStorage.getItem(key) ?? "null") as T) ?? undefined;
  } catch {
    return undefined;
  }
}

/** False if the browser's storage is full or switched off. */
export function writeStored(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, writeJson(value));
    return true;
  } catch {
    return false;
  }
}

export function storedKeys(prefix: string): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}
