import { eventType } from "@quipu/client";

/** Null once the lead is erased. */
type Personal = string | null;

export const LeadAdded = eventType<{ name: Personal; phone: Personal }>("LeadAdded");
export const LeadRenamed = eventType<{ name: Personal }>("LeadRenamed");
export const PhoneChanged = eventType<{ phone: Personal }>("PhoneChanged");
export const FollowedUp = eventType<object>("FollowedUp");
export const LeadConverted = eventType<object>("LeadConverted");

/** The server seals these values under a key for each lead, so no writer can forget to. */
export const schema = {
  personal: [
    { type: LeadAdded.type, subject: "{stream}", paths: ["/name", "/phone"] },
    { type: LeadRenamed.type, subject: "{stream}", paths: ["/name"] },
    { type: PhoneChanged.type, subject: "{stream}", paths: ["/phone"] },
  ],
};
