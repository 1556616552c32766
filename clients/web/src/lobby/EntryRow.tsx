import type { GameInfo } from "turnfold-client";
import { Names, seatName } from "../board/seats";
import { Cover } from "../board/tables";
import { matchLink } from "../routes";
import { useServerNow } from "../serverTime";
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
  const { clock, deadlineMs } = match;
  const limit = clock && stage !== "over" && `${duration(clock.turnS)} a turn`;
  return (
    <small>
      {deadlineMs > 0 ? <TimeLeft deadlineMs={Number(deadlineMs)} /> : limit}
      {limit && " · "}
      <time>{dateAndTime(timeMs)}</time>
    </small>
  );
}

function TimeLeft({ deadlineMs }: { deadlineMs: number }) {
  const leftS = Math.ceil((deadlineMs - useServerNow(1000)) / 1000);
  return <b class="time-left">{duration(Math.max(leftS, 0))} left</b>;
}
