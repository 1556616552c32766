import type { GameInfo } from "turnfold-client";
import type { Clock } from "turnfold-client/v1/match_pb";
import { Names, seatName } from "../board/seats";
import { Cover } from "../board/tables";
import { matchLink } from "../routes";
import { useServerNow } from "../serverTime";
import { connection } from "../service";
import { useSignal } from "../signal";
import { dateAndTime, duration } from "../words";
import type { Entry } from "./entries";

const URGENT = ["Play", "Answer", "Join"];

export function EntryRow({ entry, games }: { entry: Entry; games: GameInfo[] }) {
  const { match, remark, from = [], action } = entry;
  return (
    <a class="entry" href={matchLink(match.matchId)}>
      <Cover game={match.game} />
      <span>
        <strong>{games.find((game) => game.name === match.game)?.title ?? match.game}</strong>
        <small>
          {remark && <b>{remark}</b>}
          {from.length > 0 ? (
            <>
              {" from "}
              <Names view={match} seats={from} />
            </>
          ) : (
            match.seats.map(({ open, reserved }, place) => (
              <span key={place}>
                {place > 0 ? ", " : remark && " · "}
                <bdi>
                  {!open ? seatName(match, place) : reserved ? "reserved seat" : "open seat"}
                </bdi>
              </span>
            ))
          )}
        </small>
        <Times entry={entry} />
      </span>
      <span class={URGENT.includes(action) ? "button primary" : "button"}>{action}</span>
    </a>
  );
}

function Times({ entry: { match, stage, timeMs } }: { entry: Entry }) {
  const { clock, pausedUntilMs, startByMs, deadlineMs } = match;
  const untilMs = Number(deadlineMs || startByMs);
  const limit = clock && stage !== "over" && limitOf(clock);
  return (
    <small>
      {untilMs > 0 && <TimeLeft untilMs={untilMs} what={startByMs ? "to come" : "left"} />}
      {pausedUntilMs > 0 && <b>Paused · </b>}
      {limit && `${limit} · `}
      <time>{dateAndTime(timeMs)}</time>
    </small>
  );
}

function limitOf({ turnS, bankS, incrementS }: Clock): string {
  const increment = incrementS
    ? ` + ${incrementS < 60 ? `${incrementS} s` : duration(incrementS)}`
    : "";
  return bankS ? `${duration(bankS)}${increment}` : `${duration(turnS)} a turn`;
}

function TimeLeft({ untilMs, what }: { untilMs: number; what: string }) {
  const leftS = Math.max(Math.ceil((untilMs - useServerNow(1000)) / 1000), 0);
  // Out of touch, the page cannot know whether the clocks are running.
  if (!useSignal(connection)) return null;
  return (
    <>
      <b class="time-left">
        {duration(leftS)} {what}
      </b>
      {" · "}
    </>
  );
}
