/** The events round the one that is shown, each with its time. */

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Update } from "turnfold-client";
import { Chooser } from "turnfold-client/v1/event_pb";
import { Name } from "../board/seats";
import { type Announcement, announcementsOf } from "../match/announcements";
import { capitalised, duration } from "../words";
import { seconds, timeOf } from "./parts";

const EACH_WAY = 100;
const MINUTE_MS = 60_000;

export function Timeline(props: { history: Update[]; seq: number; go(seq: number): void }) {
  const { history, seq, go } = props;
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    // scrollIntoView would move the whole page too.
    const shown = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    const box = list.current;
    if (shown && box) box.scrollTop = shown.offsetTop - box.clientHeight / 2;
  }, [seq]);
  return (
    <ol ref={list} class="timeline" aria-label="Events">
      {history.slice(Math.max(seq - EACH_WAY, 0), seq + EACH_WAY).map((update) => {
        const { event, view } = update;
        const before = history[view.seq - 2]?.event.timeMs ?? event.timeMs;
        const gapMs = Number(event.timeMs - before);
        return (
          <li key={view.seq} aria-current={view.seq === seq}>
            <button
              type="button"
              title={`${timeOf(event.timeMs)} UTC`}
              onClick={() => go(view.seq)}
            >
              <small>
                {view.seq} · {timeOf(event.timeMs).slice(-8)} · after{" "}
                {gapMs < MINUTE_MS ? seconds(gapMs) : duration(Math.round(gapMs / 1000))}
              </small>
              {linesOf(update).map(({ seat, text }, line) => (
                <span key={line}>
                  {seat !== undefined && <Name view={view} seat={seat} />} {text}
                </span>
              ))}
            </button>
          </li>
        );
      })}
    </ol>
  );
}

function linesOf({ event, view }: Update): Announcement[] {
  const { kind } = event;
  if (kind.case === "moved") {
    const { seat, move, by } = kind.value;
    const isAStandIns = by === Chooser.AI && view.seats[seat]?.left;
    const chooser =
      by === Chooser.FALLBACK ? " (the server's choice)" : isAStandIns ? " (by the AI)" : "";
    return [{ seat, text: move + chooser }];
  }
  const announcements = announcementsOf(event, view);
  if (announcements.length > 0) return announcements;
  const { seat } = (kind.value ?? {}) as { seat?: number };
  const text = kind.case ?? "an event of a later release";
  return [{ seat, text: seat === undefined ? capitalised(text) : text }];
}
