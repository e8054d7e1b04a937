import type { Reply } from "../api/asks";
import { asObject, asText, parseJson, sameJson, withKey } from "../api/json";
import type { Ask } from "../api/types";

export const REJECTION: Reply = { text: "", rejects: true };

export function isSameReply(one: Reply, other: Reply): boolean {
  return one.text === other.text && one.rejects === other.rejects;
}

/** An answered question's decision, if it has exits, and apart from that what the person gave. */
export function partsOfAnswer({ answer, schema, has_exits }: Ask): { decision?: string; given: unknown } {
  if (!has_exits) return { given: answer };
  const whole = asObject(answer);
  const decision = asText(whole.decision);
  if (decision === "rejected") return { decision, given: undefined };
  return { decision, given: schema ? withKey(whole, "decision", undefined) : whole.text };
}

export function wasAnsweredWith(ask: Ask, { text, rejects }: Reply): boolean {
  const { decision, given } = partsOfAnswer(ask);
  if (rejects || decision === "rejected") return rejects === true && decision === "rejected";
  if (!ask.schema) return given === text;
  const fields = Object.entries(asObject(parseJson(text)));
  return fields.every(([name, value]) => sameJson(value, asObject(given)[name] ?? null));
}

/** In one line. */
export function describeReply({ schema, has_exits }: Ask, { text, rejects }: Reply): string {
  if (rejects) return "Rejected";
  const words = schema
    ? Object.values(asObject(parseJson(text)))
        .map(asText)
        .filter(Boolean)
        .join(" · ")
    : text;
  return has_exits ? `Approved${words && ": "}${words}` : words;
}
