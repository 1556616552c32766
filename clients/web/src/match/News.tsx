/** In a line, what the others have done since the viewer's last turn. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { Name, SeatBadge } from "../board/seats";
import { signed } from "../words";
import type { Turn } from "./match";
import { bulletinOf, type Report, type Telling } from "./reports";

export function News({ turns, ...telling }: Omit<Telling, "isBrief"> & { turns: Turn[] }) {
  const { view } = telling;
  const { line, isOverfull } = useOverfull(view.seq);
  const { reports, windfall } = bulletinOf(turns, { ...telling, isBrief: isOverfull });
  // Where room is short, a seat's badge stands for its name.
  const hasNames = !isOverfull || reports.length === 1;
  return (
    <p ref={line} class="news" aria-live="polite">
      {reports.length === 0 && (view.sealedMove ? "" : "Nobody has moved yet.")}
      {reports.map((report, place) => (
        <Sentence key={place} {...{ report, view }} hasName={hasNames} />
      ))}
      {windfall !== 0 && <b>You get {signed(windfall)}.</b>}
    </p>
  );
}

/** Whether the line has been too long for its place, since the window or `seq` last changed. */
function useOverfull(seq: number) {
  const line = useRef<HTMLParagraphElement>(null);
  const [width, setWidth] = useState(innerWidth);
  const [overfullAt, setOverfullAt] = useState("");
  const subject = `${seq} ${width}`;
  useLayoutEffect(() => {
    const follow = () => setWidth(innerWidth);
    addEventListener("resize", follow);
    return () => removeEventListener("resize", follow);
  }, []);
  // It runs at each render, since the history and the buttons beside the line come by themselves.
  useLayoutEffect(() => {
    const { scrollHeight = 0, clientHeight = 0 } = line.current ?? {};
    if (scrollHeight > clientHeight + 2) setOverfullAt(subject);
  });
  return { line, isOverfull: overfullAt === subject };
}

function Sentence(props: { report: Report; view: MatchView; hasName: boolean }) {
  const { report, view, hasName } = props;
  const { seat, deeds, inAll } = report;
  return (
    <span>
      {seat !== undefined && (
        <span class="unbroken">
          <SeatBadge game={view.game} seat={seat} />
          <span class={hasName ? undefined : "unseen"}>
            <Name view={view} seat={seat} />{" "}
          </span>
          {deeds[0]?.text.split(" ")[0]}
        </span>
      )}
      {deeds.map(({ text, points }, place) => [
        // The first word has gone with the badge, so that no line ends between them.
        place > 0 ? `, ${text}` : seat === undefined ? text : text.replace(/^\S+/, ""),
        points !== 0 && <b key={place}> ({signed(points)})</b>,
      ])}
      {inAll !== undefined && <b>; {signed(inAll)} in all</b>}.{" "}
    </span>
  );
}
