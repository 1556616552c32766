// Connect four's board. It needs no build: the page calls this with its shared controls.

const [COLUMNS, ROWS, CELL] = [7, 6, 100];
const CELLS = Array.from({ length: COLUMNS * ROWS }, (_, n) => [
  n % COLUMNS,
  Math.floor(n / COLUMNS),
]);
const columnOf = (move) => Number(move.split(" ")[1]);

export default ({ html, Scene, Spot, SeatShape, seatColour, playing, fieldsOf }) => {
  /** The seat whose disc is in a cell, if any. Row 0 is the lowest. */
  function ownerIn(state) {
    const { discs, last, seat } = fieldsOf(state);
    const has = (mask, column, row) => (BigInt(mask) >> BigInt(7 * column + row)) & 1n;
    return (column, row) => {
      if (has(discs, column, row)) return has(last, column, row) ? 1 - seat : seat;
    };
  }

  const Disc = ({ seat }) => html`
    <circle r="40" fill=${seatColour("connect-four", seat)} />
    <${SeatShape} seat=${seat} transform="scale(2.6)" />
  `;

  function Board(board) {
    const owner = ownerIn(board.view.state);
    const coming = ownerIn(board.preview?.outcome?.state ?? board.view.state);
    const lastColumn = columnOf(board.recent.at(-1)?.kind.value.move ?? "") - 1;

    function cell([column, row]) {
      const seat = coming(column, row);
      const isLast = column === lastColumn && owner(column, row + 1) === undefined;
      const kind = owner(column, row) === undefined ? "coming" : isLast ? "last" : "";
      return html`
        <g transform="translate(${(column + 0.5) * CELL} ${(ROWS - row - 0.5) * CELL})">
          <circle class="hole" r="40" />
          ${seat !== undefined && html`<g class=${kind}><${Disc} seat=${seat} /></g>`}
        </g>
      `;
    }

    function target(move) {
      const column = columnOf(move);
      return html`
        <${Spot}
          key=${move}
          label="Drop a disc into column ${column}"
          transform="translate(${(column - 1) * CELL} 0)"
          ...${playing(board, move)}
        >
          <rect width=${CELL} height=${ROWS * CELL} fill="transparent" />
          <rect class="halo" x="4" y="4" width=${CELL - 8} height=${ROWS * CELL - 8} rx="46" />
        <//>
      `;
    }

    return html`
      <${Scene} width=${COLUMNS * CELL} height=${ROWS * CELL} target=${CELL}>
        <rect class="frame" width="100%" height="100%" rx="24" />
        ${CELLS.map(cell)} ${board.view.legalMoves.map(target)}
      <//>
    `;
  }

  const Cover = () => html`
    <rect width="320" height="160" fill="#e9dcbf" />
    ${[0, 1, 0, 1].map(
      (seat, n) =>
        html`<g transform="translate(${52 + 72 * n} 80) scale(.8)"><${Disc} seat=${seat} /></g>`,
    )}
  `;

  return {
    blurb: "Drop your discs, and be first with four in a line.",
    Board,
    Cover,
    task: () => "Pick a column.",
    endsTurn: () => true,
    describe: (move) => `Drop a disc into column ${columnOf(move)}`,
    tell: (move) => `drops a disc into column ${columnOf(move)}`,
  };
};
