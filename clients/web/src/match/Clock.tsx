import { useEffect, useState } from "preact/hooks";
import { counted } from "../words";

const HURRY_S = 10;

export function duration(seconds: number): string {
  if (seconds >= 2 * 86400) return counted(Math.round(seconds / 86400), "day");
  if (seconds >= 3600) return counted(Math.round(seconds / 3600), "hour");
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** `deadlineMs` is on this device's clock. */
export function Clock({ deadlineMs }: { deadlineMs: number }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((ticks) => ticks + 1), 250);
    return () => clearInterval(timer);
  }, []);
  const leftS = Math.max(0, Math.ceil((deadlineMs - Date.now()) / 1000));
  return (
    <span class={leftS <= HURRY_S ? "clock hurry" : "clock"} role="timer" aria-label="Time left">
      {duration(leftS)}
    </span>
  );
}
