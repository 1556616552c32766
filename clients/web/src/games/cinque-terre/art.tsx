/** Cinque Terre's produce, carts and scenery. */

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Icon } from "../../board/controls";
import { SeatShape, seatColour } from "../../board/seats";
import { range } from "../../words";

const LEAF = "#4f9440";

const PRODUCE: Record<string, () => ComponentChildren> = {
  garlic: () => (
    <>
      <path d="M-2-17h4C2-7 16-6 16 5C16 13 8 16 0 16S-16 13-16 5C-16-6-2-7-2-17z" fill="#fffdf6" />
      <path d="M-1-7C-8 0-9 9-4 15M1-7C8 0 9 9 4 15" fill="none" stroke="#a596a8" />
    </>
  ),
  grapes: () => (
    <>
      <path d="M0-10C1-17 8-19 14-16C11-10 5-9 0-10z" fill={LEAF} />
      {["0 12", "-5 4", "5 4", "-10-5", "10-5", "0-5"].map((at) => (
        <circle key={at} transform={`translate(${at})`} r="5.8" fill="#8a4fb5" />
      ))}
    </>
  ),
  lemons: () => (
    <g transform="rotate(-28)">
      <path d="M-19 0-15-4C-10-15 10-15 15-4L19 0 15 4C10 15-10 15-15 4z" fill="#fbdc3c" />
      <path d="M-9-4Q-5-8 1-8" fill="none" stroke="#fff8cf" stroke-width="2.4" />
    </g>
  ),
  mushrooms: () => (
    <>
      <path d="M-5 0H5L8 14C4 18-4 18-8 14z" fill="#f6e7c8" />
      <path d="M-17 0C-17-20 17-20 17 0C10 4-10 4-17 0z" fill="#9a6238" />
      <path d="M-10-5Q-7-10-2-11" fill="none" stroke="#d8ac7d" stroke-width="2.4" />
    </>
  ),
  olives: () => (
    <>
      <path
        d="M-17-10C-9-18 0-15 2-12C7-19 14-18 18-15C13-9 6-9 2-12C-3-7-11-7-17-10z"
        fill="#9db56f"
      />
      <path d="M1-11-5-3M2-11 7-1" />
      <ellipse cx="-7" cy="6" rx="7" ry="10" transform="rotate(14 -7 6)" fill="#35323c" />
      <ellipse cx="8" cy="7" rx="7" ry="10" transform="rotate(-14 8 7)" fill="#5d6630" />
      <path d="M-10 4l1-3M5 5V2" stroke="#fff9" stroke-width="2" />
    </>
  ),
  oranges: () => (
    <>
      <circle r="17" fill="#f58a1f" />
      <circle r="13" fill="#ffb04a" stroke="#fff3d9" stroke-width="2" />
      <path d="M0-13V13M-11-6.5 11 6.5M-11 6.5 11-6.5" stroke="#fff3d9" stroke-width="1.8" />
    </>
  ),
  tomatoes: () => (
    <>
      <path d="M0-10C10-15 18-7 17 3S8 16 0 16-16 13-17 3-10-15 0-10z" fill="#df3b2a" />
      <path d="M0-12l2-6 1 6 8-1-5 4 3 5-7-3-3 6-2-6-8 2 4-5-4-3z" fill={LEAF} stroke-width="1" />
    </>
  ),
  zucchini: () => (
    <g transform="rotate(-45)">
      <path d="M16-2.5h6v5h-6z" fill="#c6cf7a" />
      <path
        d="M-14-7.5C-4-8 6-6 13-5.5a5.5 5.5 0 0 1 0 11C6 6-4 8-14 7.5a7.5 7.5 0 0 1 0-15z"
        fill="#35893f"
      />
      <path d="M-16-2.5H12M-16 3H12" stroke="#a8d98a" stroke-width="1.3" />
    </g>
  ),
};

export function Drawn({ produce, transform }: { produce: string; transform?: string }) {
  return (
    <g
      transform={transform}
      stroke="#3a2c22"
      stroke-width="1.5"
      stroke-linejoin="round"
      stroke-linecap="round"
    >
      {PRODUCE[produce]?.()}
    </g>
  );
}

export function Produce({ name }: { name: string }) {
  return (
    <Icon>
      <Drawn produce={name} />
    </Icon>
  );
}

export function Cart({ seat }: { seat: number }) {
  return (
    <g stroke="#fff" stroke-width="1.5" stroke-linejoin="round">
      <path d="M-18-5H2V-13h8l8 11V9h-36z" fill={seatColour("cinque-terre", seat)} />
      <path d="M5-10h4l5 7H5z" fill="#d8f0fa" stroke="none" />
      <SeatShape seat={seat} transform="translate(-7 1) scale(.72)" />
      <circle cx="-11" cy="11" r="4.2" fill="#2b2420" />
      <circle cx="11" cy="11" r="4.2" fill="#2b2420" />
    </g>
  );
}

const WALLS = ["#f2a65a", "#e8705a", "#f6d672", "#f1b5a5", "#fbeed0", "#d9574a", "#9cc7c0"];

/** A huddle of tall houses, 160 wide, standing on y = 0. Each `variety` gives another. */
export function Houses({ variety }: { variety: number }) {
  const house = (index: number, x: number, height: number) => (
    <g key={index} transform={`translate(${x} ${-height})`}>
      <rect width="19" height={height} fill={WALLS[(index * 3 + variety * 2) % WALLS.length]} />
      <path d="M16 0h3v99h-3z" transform={`scale(1 ${height / 99})`} fill="#0002" />
      <path d="M-1.5 0 9.5-5.5 20.5 0z" fill="#9c4a33" />
      <path d="M5 4v5M12 4v5M5 12v4M12 12v4" stroke="#2f5a4c" stroke-width="3" />
    </g>
  );
  return (
    <>
      {range(5).map((n) => house(n + 8, 32 + n * 19, 30 + ((n * 7 + variety * 5) % 12)))}
      {range(7).map((n) => house(n, 13 + n * 19, 17 + ((n * 5 + variety * 3) % 8)))}
    </>
  );
}

export function Skyline({ variety }: { variety: number }) {
  const houses = useMemo(() => <Houses variety={variety} />, [variety]);
  return (
    <svg
      class="skyline"
      viewBox="0 -48 160 48"
      preserveAspectRatio="xMidYMax meet"
      aria-hidden="true"
    >
      {houses}
    </svg>
  );
}

/** Rows of vines and cypresses, for inside the ring road. As much shows as there is room for. */
export function Vineyard() {
  return (
    <svg
      class="vineyard"
      viewBox="0 0 900 120"
      preserveAspectRatio="xMidYMid slice"
      aria-hidden="true"
    >
      {range(4).map((plot) => (
        <g key={plot} transform={`translate(${60 + plot * 205} 0)`}>
          {range(5).map((row) => (
            <path
              key={row}
              d={`M${(row % 2) * 7} ${22 + row * 19}q70 ${plot % 2 ? 12 : -12} 140 0`}
              fill="none"
              stroke={row % 2 ? "#5f8c4e" : "#739c55"}
              stroke-width="11"
              stroke-dasharray="0 14"
              stroke-linecap="round"
            />
          ))}
          {plot < 3 && (
            <path
              d="M170 36q13 26 3 46h-6q-10-20 3-46zM186 52q10 20 2 34h-4q-8-14 2-34z"
              fill="#3f6b42"
            />
          )}
        </g>
      ))}
    </svg>
  );
}

export function Hills() {
  return (
    <svg class="hills" viewBox="0 0 900 400" preserveAspectRatio="none" aria-hidden="true">
      <rect width="900" height="400" fill="#cfe7ea" />
      <path d="M0 46Q110-6 250 30T520 22 900 34V400H0z" fill="#86ad6b" />
      <path d="M0 78Q180 30 400 70T900 58V400H0z" fill="#9cbd72" />
      <path d="M0 170Q240 130 470 160T900 150V400H0z" fill="#b7c87f" />
      <path d="M0 250Q200 224 440 244T900 236V400H0z" fill="#d9c48f" />
      <path
        d="M0 300q90-22 180 0t180 0t180 0t180 0t180 0V400H0z"
        fill="#4aa3c0"
        stroke="#eaf7f7"
        stroke-width="4"
      />
      <path d="M0 360q90-14 180 0t180 0t180 0t180 0t180 0V400H0z" fill="#2f88ab" />
    </svg>
  );
}

export function Cover() {
  return (
    <>
      <rect width="320" height="160" fill="#bfe3ea" />
      <circle cx="62" cy="42" r="20" fill="#fff6d8" />
      <path d="M110 100C150 50 220 6 320 10V110z" fill="#86ad6b" />
      <rect y="96" width="320" height="64" fill="#3f9cbd" />
      <path d="M0 132q40-8 80 0t80 0t80 0t80 0v28H0z" fill="#2f88ab" />
      <g transform="translate(182 78) scale(.95)">
        <Houses variety={1} />
      </g>
      <path d="M176 78H320v40H150z" fill="#a08d73" />
      <g transform="translate(112 116) scale(1.15)">
        <Houses variety={3} />
      </g>
      <path d="M122 116H320v44H176l-30-14-34-6z" fill="#7f6f5e" />
      <path d="M60 84v30H42zM63 92v22h13z" fill="#fffaf0" />
      <path d="M40 117h40l-7 8H47z" fill="#cf3f2c" />
      <Drawn produce="grapes" transform="translate(232 138) scale(.9)" />
      <Drawn produce="tomatoes" transform="translate(294 139) scale(.85)" />
      <Drawn produce="lemons" transform="translate(263 140) scale(.95)" />
    </>
  );
}
