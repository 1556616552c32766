/** The Overland Route's cards. Each is drawn round the origin. */

import { useMemo } from "preact/hooks";
import type { OverlandRouteFace, OverlandRouteSegment } from "turnfold-client/v1/overland_route_pb";
import { SeatShape } from "../../board/seats";

export const WIDTH = 120;
export const HEIGHT = 116;
export const COLOURS = ["#c8372a", "#26242a"];

export const FRAME = {
  x: 3 - WIDTH / 2,
  y: 3 - HEIGHT / 2,
  width: WIDTH - 6,
  height: HEIGHT - 6,
  rx: 8,
};

const CREAM = "#fbf1da";

export function segmentPath({
  fromEnd,
  toEnd,
}: Pick<OverlandRouteSegment, "fromEnd" | "toEnd">): string {
  const x = (end: string) => (end.endsWith("w") ? -WIDTH : WIDTH) / 2;
  const y = (end: string) => (end.startsWith("n") ? -HEIGHT : HEIGHT) / 4;
  const bend = x(fromEnd) === x(toEnd) ? x(fromEnd) * 0.08 : 0;
  return `M${x(fromEnd)} ${y(fromEnd)}C${bend} ${y(fromEnd)} ${bend} ${y(toEnd)} ${x(toEnd)} ${y(toEnd)}`;
}

/** Red track is two open rails, and black track is solid with a dashed line. */
export function Track({ path, seat, bed = CREAM }: { path: string; seat?: number; bed?: string }) {
  const colour = COLOURS[seat ?? -1] ?? "#7d6a55";
  return (
    <g fill="none">
      <path d={path} stroke={bed} stroke-width="25" />
      <path
        d={path}
        stroke="#a98a62"
        stroke-width="20"
        stroke-dasharray="3 5"
        stroke-dashoffset="-2.5"
      />
      <path d={path} stroke={colour} stroke-width="13" />
      {seat === 1 ? (
        <path
          d={path}
          stroke={CREAM}
          stroke-width="2"
          stroke-dasharray="5 7"
          stroke-dashoffset="-3.5"
        />
      ) : (
        <path d={path} stroke={CREAM} stroke-width="3.5" />
      )}
    </g>
  );
}

export function Blank({ fill = CREAM }: { fill?: string }) {
  const size = { x: 1 - WIDTH / 2, width: WIDTH - 2, height: HEIGHT - 3, rx: 9 };
  return (
    <>
      <rect {...size} y={4.5 - HEIGHT / 2} fill="#0003" />
      <rect {...size} y={1.5 - HEIGHT / 2} fill={fill} stroke="#7a5c38" stroke-width="1.6" />
    </>
  );
}

/** `bedOf` gives the colour under a segment that is lit. */
export function Card({
  face,
  bedOf,
}: {
  face?: OverlandRouteFace;
  bedOf?(segment: OverlandRouteSegment): string | undefined;
}) {
  const segments = face?.segments ?? [];
  const beds = segments.map((segment) => bedOf?.(segment));
  return useMemo(
    () => (
      <>
        <Blank />
        {segments.map((segment, n) => (
          <Track
            key={segment.fromEnd}
            path={segmentPath(segment)}
            seat={segment.seat}
            bed={beds[n]}
          />
        ))}
      </>
    ),
    [face, beds.join()],
  );
}

/** A card's other side, small enough for its corner. */
export function Miniature({ face }: { face?: OverlandRouteFace }) {
  return (
    <g fill="none">
      <rect
        x="-66"
        y="-56"
        width="132"
        height="112"
        rx="16"
        fill="#fff"
        stroke="#9c7f55"
        stroke-width="5"
      />
      {face?.segments.map((segment) => (
        <path
          key={segment.fromEnd}
          d={segmentPath(segment)}
          stroke={COLOURS[segment.seat]}
          stroke-width="20"
          stroke-dasharray={segment.seat === 1 ? "22 10" : undefined}
        />
      ))}
    </g>
  );
}

/** Over the card that has just been changed, and so is banned. */
export function Padlock() {
  return (
    <>
      <rect {...FRAME} fill="#33261d22" stroke="#33261d" stroke-width="5" stroke-dasharray="10 7" />
      <g transform="translate(40 -44) scale(1.45)">
        <circle r="14" fill="#33261d" />
        <path d="M-4-1v-3a4 4 0 0 1 8 0v3" fill="none" stroke="#fff" stroke-width="2" />
        <rect x="-6.5" y="-1.5" width="13" height="9.5" rx="2" fill="#fff" />
      </g>
    </>
  );
}

export function Depot({ seat, transform }: { seat: number; transform?: string }) {
  return (
    <g transform={transform} stroke="#33261d" stroke-width="1.5" stroke-linejoin="round">
      <path d="M-17-3h34v18h-34z" fill={COLOURS[seat]} />
      <path d="M-22-3-14-14h28l8 11z" fill="#d9a441" />
      <SeatShape seat={seat} transform="translate(0 6)" />
    </g>
  );
}

export function Terminus({
  seat,
  isWest,
  bedOf,
}: {
  seat: number;
  isWest: boolean;
  /** The colour under the exit to the north (-1) or the south (1), if it is lit. */
  bedOf(side: number): string | undefined;
}) {
  const exit = (isWest ? WIDTH : -WIDTH) / 2;
  return (
    <>
      <Blank fill="#f1d9a2" />
      {[-1, 1].map((side) => (
        <Track
          key={side}
          path={`M${exit} ${(side * HEIGHT) / 4}H${exit * 0.4}`}
          bed={bedOf(side)}
        />
      ))}
      <g transform={`translate(${-exit * 0.22} 0)`}>
        <rect x="-42" y="-50" width="84" height="100" rx="7" fill={COLOURS[seat]} />
        <path d="M-32 4V-16h12V-24h12v8h2V-32L0-43 6-32v16h3V-22l11-7 12 7V4z" fill={CREAM} />
        <path
          d="M-28-10h4M-28-3h4M-16-17h4M-16-10h4M-16-3h4M14-15h4M23-15h4M14-7h4M23-7h4M-2-26h4M-2-3h4M-2 1h4"
          stroke={COLOURS[seat]}
          stroke-width="4.5"
        />
        <SeatShape seat={seat} transform="translate(0 27) scale(2)" />
      </g>
    </>
  );
}

export function Locomotive({
  transform,
  colour = COLOURS[0],
}: {
  transform: string;
  colour?: string;
}) {
  return (
    <g transform={transform}>
      <g fill="#fffaf0" opacity=".9">
        <circle cx="18" cy="-50" r="6" />
        <circle cx="6" cy="-57" r="8" />
        <circle cx="-11" cy="-61" r="10" />
      </g>
      <path d="M20-24 15-38l3-4h10l3 4-5 14zM-37-36h26v4h-26zM-34-10h66v4h-66z" fill="#26242a" />
      <path d="M-34-32h20v7h42a5 7 0 0 1 0 15h-62zM30-10 43 0H28z" fill={colour} />
      <path d="M-29-28h10v8h-10zM-2-25v-4a4 4 0 0 1 8 0v4zM10-25h2v15h-2z" fill="#f0bd54" />
      <g fill="#f0bd54" stroke="#26242a" stroke-width="2.5">
        <circle cx="-23" cy="-8" r="7.5" />
        <circle cx="-5" cy="-8" r="7.5" />
        <circle cx="12" cy="-4.5" r="4" />
        <circle cx="23" cy="-4.5" r="4" />
        <path d="M-23-6H8" />
      </g>
    </g>
  );
}

export function Cover() {
  return (
    <>
      <rect width="320" height="160" fill="#f4b678" />
      <rect width="320" height="40" fill="#ec9c69" />
      <circle cx="244" cy="70" r="32" fill="#ffe9b8" />
      <path
        d="M0 110V66h24l6-14h34l8 24 22 8 12 26zM250 110l16-30 6-22h28l6 18h14v34z"
        fill="#c26b47"
      />
      <path d="M0 104q90-10 170 0t150-2v58H0z" fill="#dd9a5c" />
      <path d="M0 160v-50l52 6 22 44zM320 160v-50l-52 6-22 44z" fill="#8f4a33" />
      <path
        d="M60 118l14 42 22-42 21 42 22-42 21 42 21-42 22 42 21-42 22 42 14-42M60 140h200"
        fill="none"
        stroke="#5a3624"
        stroke-width="2.5"
      />
      <path d="M0 116h320" stroke="#3a2a22" stroke-width="5" />
      <path d="M58 88h46v19H58z" fill="#26242a" />
      <path d="M69 109h.1M93 109h.1" stroke="#26242a" stroke-width="10" stroke-linecap="round" />
      <Locomotive transform="translate(160 114) scale(1.45)" />
    </>
  );
}

/**
 * The country behind the diamond: the Pacific and the Sierra in the west, then the plains.
 * It runs on past every side, for a window of another shape than the diamond.
 */
export function Country({ width, height }: { width: number; height: number }) {
  const peak = (x: number, y: number, scale: number) => (
    <g transform={`translate(${x} ${y}) scale(${scale})`}>
      <path d="M-34 0 0-46 34 0z" fill="#a98c6a" />
      <path d="M0-46 34 0H8L2-20z" fill="#8d7257" />
      <path d="M0-46 11-31 4-33-1-27-5-33-11-31z" fill="#fffaf0" />
    </g>
  );
  return (
    <>
      <linearGradient id="country" x2=".5">
        <stop offset="0" stop-color="#c9b57e" />
        <stop offset=".45" stop-color="#d9b27a" />
        <stop offset="1" stop-color="#b3bd7c" />
      </linearGradient>
      <rect y={-height * 2} width={width * 2} height={height * 5} fill="url(#country)" />
      <path
        d={`M${-width * 2}-999H70Q20-500 50-200S70-50 56-9C30 60 62 90 36 150S20 260 40 320 84 420 70 ${height + 9}t-10 250 20 750H${-width * 2}z`}
        fill="#6aa9c4"
        stroke="#eadfae"
        stroke-width="5"
      />
      <path
        d={`M${width - 40}-999q-80 600-10 800t-20 199c-20 50 40 70 30 130s30 110 10 190 10 110-24 ${height - 320}s20 200-10 999`}
        fill="none"
        stroke="#6aa9c4"
        stroke-width="13"
      />
      {peak(128, 92, 1.1)}
      {peak(222, 58, 0.8)}
      {peak(176, 104, 1.35)}
      {peak(150, -30, 1.2)}
      {peak(236, height - 6, 0.95)}
      {peak(170, height - 2, 1.2)}
      {peak(200, height + 110, 1.4)}
      <path d={`M${width - 250} ${height - 6}h190`} stroke="#5a3624" stroke-width="3" />
      <Locomotive
        transform={`translate(${width - 150} ${height - 7}) scale(-.9 .9)`}
        colour="#3d5a4a"
      />
    </>
  );
}
