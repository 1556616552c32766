// Usage: driver.js PLAN, which is bench/driver.py's Plan in JSON.
// Plays the same random games against any of the servers, and prints a line of JSON as each stage
// ends. It waits for a line on its input after each, so that its caller can read the CPU clocks.
// With 0 moves a second, each seat moves as soon as it is told of the last move.
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { randomGame } from "./connect-four.js";
import { followFeed, openMatch } from "./matches.js";

const OPENING_AT_ONCE = 20;
const MATCHES_FOR_EACH_SAMPLE = 10;
const plan = JSON.parse(process.argv[2]);
const { matches: matchCount, moves_a_second: rate, follower: followsFeed } = plan;
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const latencies = [];
const waiting = [];
const sentTimes = new Map();
const lags = { feed: [], list: [] };

const noting = (list) => (matchId, moves) => {
  const sentAt = sentTimes.get(`${matchId} ${moves}`);
  if (sentAt) list.push(performance.now() - sentAt);
};

async function report(figures) {
  console.log(JSON.stringify(figures));
  await input.next();
}

async function eachOf(items, atOnce, work) {
  const queue = items.values();
  const drain = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: atOnce }, drain));
}

class Match {
  // Connect four's moves are drawn beforehand, since the peer's updates do not list them.
  columns = plan.game === "connect-four" ? randomGame(random) : null;
  played = 0;
  seatsAtEnd = 0;
  turn = this.columns && [0, this.columns[0]];

  async open() {
    this.seats = await openMatch(plan, (...update) => this.seen(...update));
  }

  play() {
    return new Promise((resolve) => {
      this.finish = resolve;
      this.takeTurn();
    });
  }

  takeTurn() {
    if (rate) waiting.push(this);
    else this.move();
  }

  move() {
    this.sentAt = performance.now();
    this.played++;
    this.seats.move(...this.turn);
    if (followsFeed) sentTimes.set(`${this.seats.matchId} ${this.played}`, this.sentAt);
  }

  seen(seat, moves, isOver, legalMoves) {
    const { columns } = this;
    const isNext = columns ? seat === moves % 2 : legalMoves.length || isOver;
    if (isNext && moves === this.played) {
      const choice = columns ? columns[moves] : legalMoves[Math.floor(random() * legalMoves.length)];
      this.turn = [seat, choice];
      if (this.sentAt) {
        latencies.push(performance.now() - this.sentAt);
        this.sentAt = 0;
        if (choice !== undefined) this.takeTurn();
      }
    }
    if (isOver && columns && moves !== columns.length) throw new Error("the game ended too soon");
    if (isOver && ++this.seatsAtEnd === 2) this.finish();
  }
}

// Moves fall due at random times, whether or not the server has kept up.
function keepRate() {
  let dueAt = performance.now();
  return setInterval(() => {
    for (; dueAt <= performance.now(); dueAt -= (1000 * Math.log(random())) / rate) {
      waiting.shift()?.move();
    }
  }, 1);
}

const matches = Array.from({ length: matchCount }, () => new Match());
await report({});
await eachOf(matches, OPENING_AT_ONCE, (match) => match.open());
// The clocks run until the feed has told of every end, or a feed that fell behind would cost less.
const unended = new Set(followsFeed ? matches.map((match) => match.seats.matchId) : []);
const feedIsDone = new EventEmitter();
if (followsFeed) {
  await followFeed(plan, (matchId, moves, isOver) => {
    noting(lags.feed)(matchId, moves);
    if (isOver && unended.delete(matchId) && !unended.size) feedIsDone.emit("done");
  });
}
// One script writes a player's lists and their own feed, so the feed shows when the lists change.
for (let n = 0; followsFeed && rate && n < matchCount; n += MATCHES_FOR_EACH_SAMPLE) {
  await followFeed(plan, noting(lags.list), matches[n].seats.tokens[0]);
}
await report({});
if (plan.idle) process.exit(0);
const [startedAt, timer] = [performance.now(), rate && keepRate()];
await eachOf(matches, plan.at_once, (match) => match.play());
clearInterval(timer);
if (unended.size) await once(feedIsDone, "done");
await report({ seconds: (performance.now() - startedAt) / 1000, latencies, lags });
await eachOf(matches, OPENING_AT_ONCE, (match) => match.seats.close());
await report({});
process.exit(0);
