export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "post-office" becomes "post office". */
export function spaced(name: string): string {
  return name.replace(/[-_]/g, " ");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function signed(points: number): string {
  return points < 0 ? `−${-points}` : `+${points}`;
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** "a bison", "an eagle". */
export function one(noun: string): string {
  return `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
}

const LISTS = {
  conjunction: new Intl.ListFormat("en-GB", { type: "conjunction" }),
  disjunction: new Intl.ListFormat("en-GB", { type: "disjunction" }),
};

export function listed(items: string[], type: keyof typeof LISTS = "conjunction"): string {
  return LISTS[type].format(items);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function duration(seconds: number): string {
  if (seconds >= 2 * 86400) return counted(Math.round(seconds / 86400), "day");
  if (seconds >= 3600) return counted(Math.round(seconds / 3600), "hour");
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** "3 Mar, 14:05" in the device's time zone, or "3 Mar 2025" for another year. */
export function dateAndTime(timeMs: number): string {
  const date = new Date(timeMs);
  const isThisYear = date.getFullYear() === new Date().getFullYear();
  const rest = isThisYear
    ? ({ hour: "2-digit", minute: "2-digit" } as const)
    : ({ year: "numeric" } as const);
  return date.toLocaleString("en-GB", { day: "numeric", month: "short", ...rest });
}
