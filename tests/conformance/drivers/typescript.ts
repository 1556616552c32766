/** The TypeScript client's driver. Its argument is "socket" or "http". */

import { createInterface } from "node:readline";
import { create } from "@bufbuild/protobuf";
import { Client, TurnfoldError } from "turnfold-client";
import { MatchViewSchema } from "turnfold-client/v1/match_pb";

interface Command {
  id: number;
  do: string;
  url: string;
  game: string;
  seats: string[];
  matchId: string;
  seq: number;
  move: string;
  token?: string;
  tokens?: string[];
}

let client = new Client();
let scenario = new AbortController();

function tell({ id }: Command, fields: object): void {
  console.log(JSON.stringify({ id, ...fields }));
}

async function perform(command: Command): Promise<object> {
  const { matchId, seq, tokens } = command;
  const token = tokens
    ? () => (tokens.length > 1 ? tokens.shift() : tokens[0]) ?? ""
    : command.token;
  const view = create(MatchViewSchema, { matchId, seq, offer: { seq } });
  switch (command.do) {
    case "connect":
      scenario.abort();
      scenario = new AbortController();
      client = new Client(command.url, { socket: process.argv[2] === "socket" });
      return {};
    case "create": {
      const created = await client.createMatch(command.game, command.seats, { token });
      return { matchId: created.view.matchId };
    }
    case "join":
      return { seatToken: (await client.joinMatch(matchId, { token })).seatToken };
    case "get":
      return { seq: (await client.getMatch(matchId, { token })).view.seq };
    case "move":
      return { seq: (await client.submitMove(view, command.move, token)).seq };
    case "offer":
      return { seq: (await client.makeOffer(matchId, "draw", token)).seq };
    case "accept":
      return { seq: (await client.answerOffer(view, true, token)).seq };
    case "receipt":
      return { text: client.latestReceipt(matchId) };
    default:
      for await (const update of client.watchMatch(matchId, { token, signal: scenario.signal })) {
        tell(command, { seq: update.view.seq });
      }
      return {};
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const command: Command = JSON.parse(line);
  perform(command).then(
    (result) => tell(command, { result }),
    (error) => tell(command, { error: error instanceof TurnfoldError ? error.reason : `${error}` }),
  );
}
process.exit();
