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
