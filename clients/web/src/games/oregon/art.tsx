/** Oregon's symbols and pieces. Each is drawn within 20 units of the origin. */

import type { ComponentChildren } from "preact";
import { SeatShape, seatColour } from "../../board/seats";

const INK = "#33261d";
const CREAM = "#fffaf0";

export const SYMBOL_COLOURS: Record<string, string> = {
  wagon: "#e7bd62",
  bison: "#d3a587",
  settler: "#9cc3dc",
  eagle: "#b5cd8e",
  campfire: "#b9a3cc",
};

const cart = (
  <>
    <path d="M-15 0h30l-4 12h-22z" fill="#8c6239" />
    <circle cx="-7" cy="14" r="3.5" fill={INK} />
    <circle cx="7" cy="14" r="3.5" fill={INK} />
  </>
);

const PICTURES: Record<string, () => ComponentChildren> = {
  wagon: () => (
    <>
      <path d="M-14 2C-16-5-17-10-17-14C-8-11 8-11 17-14C17-10 16-5 14 2z" fill={CREAM} />
      <path d="M-6-11-5 2M6-11 5 2" fill="none" stroke-width="1" />
      <path d="M-15 2h30v6h-30z" fill="#8c5226" />
      <circle cx="-9" cy="10" r="5.5" fill="#e9c98d" />
      <circle cx="9" cy="10" r="5.5" fill="#e9c98d" />
      <path d="M-14 10h10M-9 5v10M4 10h10M9 5v10" stroke-width="1" />
    </>
  ),
  bison: () => (
    <>
      <path d="M0-11C7-9 14-9 17-4C18-1 18 3 17 6v8h-4l-1-7C8 8 4 8 0 7z" fill="#74492a" />
      <path
        d="M-18 2C-19-3-16-7-12-7C-10-13-3-16 3-11C6-5 5 3 2 7L1 14h-5l-1-6-4-2-3 5-2-4C-17 7-18 5-18 2z"
        fill="#452a18"
      />
      <path d="M-11-3C-8-4-7-8-10-11" fill="none" stroke={CREAM} stroke-width="2.2" />
      <circle cx="-14" cy="-1" r="1.1" fill={CREAM} stroke="none" />
    </>
  ),
  settler: () => (
    <>
      <path d="M-13 17C-13 9-7 7 0 7S13 9 13 17z" fill="#2f5f8a" />
      <path d="M-6 7h12l-6 8z" fill="#cf3f2c" />
      <circle cy="0" r="7.5" fill="#f3cfa6" />
      <path d="M-17-6C-10-1 10-1 17-6L8-8 6-15C3-17-3-17-6-15L-8-8z" fill="#74492a" />
    </>
  ),
  eagle: () => (
    <>
      <path d="M-3 5-7 16 0 14 7 16 3 5z" fill={CREAM} />
      <path
        d="M0-4C-4-8-11-13-19-13l3 5-2 1 4 4-1 2 5 2v2l6 2 4 4 4-4 6-2V1l5-2-1-2 4-4-2-1 3-5C11-13 4-8 0-4z"
        fill="#54351f"
      />
      <path d="M3-12l5 3-5 2z" fill="#f2b632" stroke-width="1" />
      <path d="M-4-3V-9a4 4 0 0 1 8 0v6L0-1z" fill={CREAM} stroke-width="1" />
    </>
  ),
  campfire: () => (
    <>
      <path d="M-14 9 14 16M14 9-14 16" stroke="#54351f" stroke-width="4.5" />
      <path
        d="M1-18C3-11 11-7 11 1C11 7 6 10 0 10S-11 7-11 1C-11-3-8-6-7-10L-4-6C-2-9-2-13 1-18z"
        fill="#e8582b"
      />
      <path d="M0-5C2-1 5 1 5 4a5 5 0 0 1-10 0C-5 1-1-1 0-5z" fill="#ffd75e" stroke="none" />
    </>
  ),
  joker: () => <path d="M0-17 5-6 17-5 8 3 11 15 0 9-11 15-8 3-17-5-5-6z" fill="#f6c945" />,
  "extra-turn": () => (
    <>
      <circle r="16" fill="#9cc3dc" />
      <path d="M-9-8 0 0-9 8zM1-8l9 8-9 8z" fill={INK} />
    </>
  ),
  "post-office": () => (
    <>
      <path d="M-15-5h30v21h-30z" fill="#e7bd62" />
      <path d="M-18-5-11-15h22l7 10z" fill="#3d6f9e" />
      <path d="M-10-1h20v13h-20z" fill={CREAM} />
      <path d="M-10-1 0 7 10-1" fill="none" />
    </>
  ),
  harbor: () => (
    <>
      <path d="M1-18V4h14C13-6 8-13 1-18zM-3-12V4h-11z" fill={CREAM} />
      <path d="M-16 7h32l-6 8h-20z" fill="#b5452f" />
      <path d="M-18 16q4.5-4 9 0t9 0t9 0t9 0" fill="none" stroke="#2f86b8" stroke-width="3" />
    </>
  ),
  church: () => (
    <>
      <path d="M0-19v7M-3-16h6" />
      <path d="M-15 17V7l9-5H6l9 5v10z" fill="#d9d2e6" />
      <path d="M-6 17V-4H6v21z" fill={CREAM} />
      <path d="M-8-3 0-13 8-3z" fill="#6d4f9c" />
      <path d="M-2.5 17v-7a2.5 2.5 0 0 1 5 0v7z" fill={INK} />
    </>
  ),
  warehouse: () => (
    <>
      <path d="M-16 16V-2l5-9L0-16l11 5 5 9v18z" fill="#b5452f" />
      <path d="M-8 1H8v14H-8zM-8 1 8 15M8 1-8 15M-2-9h4v4h-4z" fill="none" stroke={CREAM} />
    </>
  ),
  station: () => (
    <>
      <path d="M-11-4-14-14h9L-8-4zM12 8V-12H3V8z" fill="#2f6b55" />
      <path d="M-15-4H4V9H-15zM3-13h13V9H3z" fill="#2f6b55" />
      <path d="M6.5-9h6v6h-6z" fill="#ffe7a3" stroke-width="1" />
      <path d="M-14 7l-5 8h7z" fill="#b5452f" />
      <circle cx="-6" cy="12" r="4" fill="#d9573c" />
      <circle cx="8" cy="10" r="6" fill="#d9573c" />
    </>
  ),
  "coal-mine": () => (
    <>
      <path d="M-13 0l2-7 5-1 3-6 7 1 2 5 5 1 2 7z" fill="#26262b" />
      <path d="M-6-8l4 4M6-8 3-4" stroke="#8b8b96" stroke-width="1" />
      {cart}
    </>
  ),
  "gold-mine": () => (
    <>
      <path d="M-17 15l3-11h11l3 11zM0 15 3 4h11l3 11zM-8.5 4l3-11h11l3 11z" fill="#f6c02f" />
      <path d="M0-18v6M-12-14l4 4M12-14l-4 4" stroke="#d9930d" stroke-width="2.2" />
    </>
  ),
};

/** A landscape symbol, a token or a kind of building. */
export function Picture({ name, transform }: { name: string; transform?: string }) {
  return (
    <g
      transform={transform}
      stroke={INK}
      stroke-width="1.5"
      stroke-linejoin="round"
      stroke-linecap="round"
    >
      {PICTURES[name]?.()}
    </g>
  );
}

/** As a card shows it: a landscape symbol on its colour, and anything else alone. */
export function Sign({ name }: { name: string }) {
  const colour = SYMBOL_COLOURS[name];
  return (
    <>
      {colour && <circle r="20" fill={colour} />}
      <Picture name={name} transform={colour && "scale(.82)"} />
    </>
  );
}

export function BuildingTile({ kind }: { kind: string }) {
  return (
    <>
      <rect x="-19" y="-17" width="38" height="38" rx="5" fill="#0005" />
      <rect x="-19" y="-19" width="38" height="38" rx="5" fill="#fbf0d5" stroke="#7a5c38" />
      <Picture name={kind} transform="scale(.86)" />
    </>
  );
}

const FARMER =
  "M-4-18h8l1.5 5H11v2.5H5.5C5.5-8 4.5-6.5 3.5-5.5C9-4.5 16-2 16 1.5C16 4 11 4.5 8 4.5" +
  "L13 17H3L0 12-3 17H-13L-8 4.5C-11 4.5-16 4-16 1.5C-16-2-9-4.5-3.5-5.5C-4.5-6.5-5.5-8-5.5-10.5H-11V-13H-5.5z";

export function Farmer({ seat }: { seat: number }) {
  return (
    <>
      <ellipse cy="17.5" rx="15" ry="2.5" fill="#0004" />
      <path
        d={FARMER}
        fill={seatColour("oregon", seat)}
        stroke="#fff"
        stroke-width="3"
        stroke-linejoin="round"
        paint-order="stroke"
      />
      <SeatShape seat={seat} transform="translate(0 3) scale(.8)" />
    </>
  );
}

export function Peaks() {
  return (
    <g stroke-linejoin="round">
      <path d="M0 16 10-7 21 16z" fill="#8b8078" />
      <path d="M-21 17-4-18 14 17z" fill="#a2978b" />
      <path d="M-4-18 14 17H1L-3 2 0-4z" fill="#766b66" />
      <path d="M-4-18 2-6-2-8-5-4-7-8-10-6z" fill="#fffaf0" />
    </g>
  );
}

export function Pine({ transform }: { transform: string }) {
  return <path transform={transform} d="M0-10 5-2H3L7 5H1V8H-1V5H-7L-3-2H-5z" fill="#5f8c4e" />;
}

export function Cover() {
  return (
    <>
      <rect width="320" height="160" fill="#f6d9a0" />
      <rect width="320" height="44" fill="#f2c688" />
      <circle cx="250" cy="52" r="24" fill="#fff3d1" />
      <path d="M0 100 44 52l28 26 48-58 56 66 34-30 44 34 30-22 36 30v30H0z" fill="#93899b" />
      <path d="M120 20l56 66-38 24-14-44 6-16z" fill="#787089" />
      <path d="M120 20l21 25-12-4-8 10-8-10-13 3zM44 52l12 11-9-1-4 5-4-5-5 1z" fill="#fffaf0" />
      <path d="M0 104q70-16 160-2t160-6v64H0z" fill="#a9c478" />
      <path d="M0 134q110-22 320-6v32H0z" fill="#8fb364" />
      <path d="M226 104q-36 10-6 22t-10 34h52q26-24-14-35t-8-22z" fill="#6fb4d4" />
      <Pine transform="translate(18 104) scale(2.2)" />
      <Pine transform="translate(40 106) scale(1.5)" />
      <Pine transform="translate(304 122) scale(2.4)" />
      <Picture name="church" transform="translate(278 90) scale(.85)" />
      <Picture name="bison" transform="translate(182 112) scale(.75)" />
      <Picture name="wagon" transform="translate(104 122) scale(1.6)" />
      <g transform="translate(54 136)">
        <Farmer seat={0} />
      </g>
    </>
  );
}
