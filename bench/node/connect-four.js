// Connect four for boardgame.io, and the random games that both servers are given to play.
const COLUMNS = 7;
const ROWS = 6;
const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];

const landing = (cells, column) => cells.findIndex((cell, n) => n % COLUMNS === column && !cell);

function makesFour(cells, index) {
  const run = (across, up) => {
    let [column, row, length] = [index % COLUMNS, Math.floor(index / COLUMNS), -1];
    while (column >= 0 && column < COLUMNS && cells[row * COLUMNS + column] === cells[index]) {
      [column, row, length] = [column + across, row + up, length + 1];
    }
    return length;
  };
  return DIRECTIONS.some(([across, up]) => run(across, up) + run(-across, -up) >= 3);
}

export const game = {
  name: "connect-four",
  // Turnfold keeps no undo history for this game either.
  disableUndo: true,
  setup: () => ({ cells: Array(COLUMNS * ROWS).fill(0), last: -1 }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    drop({ G, playerID }, column) {
      const index = landing(G.cells, column);
      if (index < 0) return "INVALID_MOVE";
      G.cells[index] = Number(playerID) + 1;
      G.last = index;
    },
  },
  endIf({ G }) {
    if (G.last >= 0 && makesFour(G.cells, G.last)) return { winner: G.cells[G.last] - 1 };
    if (G.cells.every(Boolean)) return { draw: true };
  },
};

export function randomGame(random) {
  const cells = Array(COLUMNS * ROWS).fill(0);
  const columns = [];
  while (columns.length < cells.length) {
    const column = Math.floor(random() * COLUMNS);
    const index = landing(cells, column);
    if (index < 0) continue;
    cells[index] = (columns.length % 2) + 1;
    columns.push(column);
    if (makesFour(cells, index)) break;
  }
  return columns;
}
