/** The map. On an upright screen its rows and columns change places, to make the spaces larger. */

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { OregonComponents, OregonSpace } from "turnfold-client/v1/oregon_pb";
import { Scene } from "../../board/Scene";
import { useMedia } from "../../screen";
import { Peaks, Picture, Pine, SYMBOL_COLOURS } from "./art";

const CELL = 44;
const MARGIN = 38;
/** For the letters and numbers that name the spaces, on the far sides. */
const RULER = 32;

interface Cell {
  space: OregonSpace;
  x: number;
  y: number;
  /** The symbols in the margins, above it and beside it. */
  above: string;
  beside: string;
}

/** `children` draws the pieces, given the transform that leads to a space's centre. */
export function Territory(props: {
  components: OregonComponents;
  /** What the lit spaces are for. */
  subject: string;
  children(at: (space: string) => string): ComponentChildren;
}) {
  const { spaces, columns } = props.components;
  const isUpright = useMedia("(orientation: portrait)");
  const { cells, land } = useMemo(() => {
    const cells = spaces.map((space, index): Cell => {
      const [column, row] = [index % columns, Math.floor(index / columns)];
      return isUpright
        ? { space, x: row, y: column, above: space.rowSymbol, beside: space.columnSymbol }
        : { space, x: column, y: row, above: space.columnSymbol, beside: space.rowSymbol };
    });
    return { cells, land: <Land cells={cells} /> };
  }, [spaces, isUpright]);
  const [width, height] = sizeOf(cells);
  const places = new Map(cells.map((cell) => [cell.space.name, centre(cell)]));
  const size = { width: MARGIN + width + RULER, height: MARGIN + height + RULER };
  return (
    <Scene class="territory" {...size} target={CELL} subject={props.subject}>
      <rect {...size} rx="12" fill="#4a3524" />
      <g transform={`translate(${MARGIN} ${MARGIN})`}>
        {land}
        {props.children((space) => `translate(${places.get(space)})`)}
      </g>
    </Scene>
  );
}

function sizeOf(cells: Cell[]): [number, number] {
  const { x = 0, y = 0 } = cells.at(-1) ?? {};
  return [(x + 1) * CELL, (y + 1) * CELL];
}

function centre({ x, y }: Cell, dx = 0, dy = 0): string {
  return `${(x + 0.5 + dx) * CELL} ${(y + 0.5 + dy) * CELL}`;
}

function Land({ cells }: { cells: Cell[] }) {
  const [width, height] = sizeOf(cells);
  const of = (terrain: string) => cells.filter((cell) => cell.space.terrain === terrain);
  const across = bands(cells.filter(({ y }) => y === 0).map((cell) => cell.above));
  const down = bands(cells.filter(({ x }) => x === 0).map((cell) => cell.beside));
  const lakes = blobs(of("water"));
  const hills = blobs(of("mountain"));
  const rails = railway(of("railway"), width / CELL, height / CELL);
  const grid = cells.map(({ x, y }) => `M${x * CELL} ${(y + 1) * CELL}v${-CELL}h${CELL}`).join("");
  const borders = [
    ...across.map(({ start }) => `M${start} 0v${height}`),
    ...down.map(({ start }) => `M0 ${start}h${width}`),
  ].join("");
  return (
    <g stroke-linejoin="round">
      <rect width={width} height={height} fill="#b4ca80" />
      {across.flatMap((column, i) =>
        down.map(
          (row, j) =>
            (i + j) % 2 === 0 && (
              <rect
                x={column.start}
                y={row.start}
                width={column.size}
                height={row.size}
                fill="#c1d28b"
              />
            ),
        ),
      )}
      <g stroke-linecap="round">
        <path d={hills} fill="#c4bb97" stroke="#c4bb97" stroke-width="42" />
        <path d={lakes} fill="none" stroke="#eadfae" stroke-width="44" />
        <path d={lakes} fill="#62add1" stroke="#62add1" stroke-width="37" />
      </g>
      <g fill="none">
        <path d={rails} stroke="#d8c795" stroke-width="22" />
        <path d={rails} stroke="#8c6239" stroke-width="15" stroke-dasharray="2.5 4" />
        <path d={rails} stroke="#4b4038" stroke-width="9" />
        <path d={rails} stroke="#d8c795" stroke-width="5.5" />
        <path d={rails} stroke="#8c6239" stroke-width="5.5" stroke-dasharray="2.5 4" />
        <path d={grid} stroke="#33261d22" />
        <path d={borders} stroke="#4a352488" stroke-width="1.8" />
      </g>
      {cells.map((cell, index) => (
        <g key={cell.space.name} transform={`translate(${centre(cell)})`}>
          <Scenery terrain={cell.space.terrain} variety={(index * index + cell.y * 3) % 11} />
        </g>
      ))}
      <Rulers cells={cells} />
      {across.map(({ symbol, start, size }) => (
        <Banner key={symbol} symbol={symbol} x={start + 1.5} y={4 - MARGIN} width={size - 3} />
      ))}
      {down.map(({ symbol, start, size }) => (
        <Banner key={symbol} symbol={symbol} x={4 - MARGIN} y={start + 1.5} height={size - 3} />
      ))}
    </g>
  );
}

function Rulers({ cells }: { cells: Cell[] }) {
  const [width, height] = sizeOf(cells);
  const isLetteredAcross = cells[1]?.y === 0;
  const part = ({ space: { name } }: Cell, isLetter: boolean) =>
    isLetter ? name[0] : name.slice(1);
  return (
    <g class="ruler">
      {cells.map((cell) => [
        cell.y === 0 && (
          <text key="across" x={(cell.x + 0.5) * CELL} y={height + RULER / 2}>
            {part(cell, isLetteredAcross)}
          </text>
        ),
        cell.x === 0 && (
          <text key="down" x={width + RULER / 2} y={(cell.y + 0.5) * CELL}>
            {part(cell, !isLetteredAcross)}
          </text>
        ),
      ])}
    </g>
  );
}

function Scenery({ terrain, variety }: { terrain: string; variety: number }) {
  const line = { fill: "none", "stroke-linecap": "round", "stroke-width": 1.4 } as const;
  if (terrain === "mountain") {
    return (
      <g transform={`scale(${variety % 2 ? -0.92 : 0.92} .92)`}>
        <Peaks />
      </g>
    );
  }
  if (terrain === "water") {
    return <path d="M-11-2q3 3 6 0q3 3 6 0M-1 8q3 3 6 0q3 3 6 0" stroke="#d5eef7" {...line} />;
  }
  if (terrain !== "plain" || variety > 4) return null;
  if (variety > 1) {
    const tuft = `M${variety * 6 - 16} ${variety * 3}l-3-4m3 4v-6m0 6l3-4`;
    return <path d={tuft} stroke="#8aa85c" {...line} />;
  }
  return (
    <g opacity=".7">
      <Pine transform={`translate(${variety ? 11 : -10} 10) scale(.9)`} />
      <Pine transform={`translate(${variety ? 2 : -1} 13) scale(.65)`} />
    </g>
  );
}

function Banner(props: { symbol: string; x: number; y: number; width?: number; height?: number }) {
  const { symbol, x, y, width = MARGIN - 8, height = MARGIN - 8 } = props;
  return (
    <g>
      <title>{symbol}</title>
      <rect x={x} y={y} width={width} height={height} rx="7" fill={SYMBOL_COLOURS[symbol]} />
      <Picture
        name={symbol}
        transform={`translate(${x + width / 2} ${y + height / 2}) scale(.74)`}
      />
    </g>
  );
}

/** The stretch of the margin that each symbol covers. */
function bands(symbols: string[]) {
  return [...new Set(symbols)].map((symbol) => ({
    symbol,
    start: symbols.indexOf(symbol) * CELL,
    size: symbols.filter((other) => other === symbol).length * CELL,
  }));
}

function touches(cells: Cell[], { x, y }: Cell, dx: number, dy: number): boolean {
  return cells.some((other) => other.x === x + dx && other.y === y + dy);
}

/** A path that, stroked thickly, melts cells that touch into one shape. */
function blobs(cells: Cell[]): string {
  return cells
    .map((cell) => {
      const [right, below] = [touches(cells, cell, 1, 0), touches(cells, cell, 0, 1)];
      const from = `M${centre(cell)}`;
      if (right && below && touches(cells, cell, 1, 1)) return `${from}h${CELL}v${CELL}h${-CELL}z`;
      return `${from}h${right ? CELL : 0}${from}v${below ? CELL : 0}`;
    })
    .join("");
}

const SIDES = [
  [-1, 0],
  [0, -1],
  [1, 0],
  [0, 1],
] as const;

function railway(cells: Cell[], columns: number, rows: number): string {
  return cells
    .map((cell) => {
      const exits: (readonly [number, number])[] = SIDES.filter(([dx, dy]) =>
        touches(cells, cell, dx, dy),
      );
      if (exits.length < 2) {
        // A line's end runs off the map if it can, and otherwise straight across its space.
        const isOff = (at: number, size: number) => at < 0 || at >= size;
        const off = SIDES.find(
          ([dx, dy]) => isOff(cell.x + dx, columns) || isOff(cell.y + dy, rows),
        );
        const [dx, dy] = exits[0] ?? SIDES[0];
        exits.splice(0, 1, [dx, dy], (exits[0] && off) ?? [-dx, -dy]);
      }
      const [first, ...others] = exits.map(([dx, dy]) => centre(cell, dx / 2, dy / 2));
      return others.map((other) => `M${first}Q${centre(cell)} ${other}`).join("");
    })
    .join("");
}
