/** How the service stands. */

import type { GetStatusResponse, WorkerStatus } from "turnfold-client/v1/operator_service_pb";
import { Problem } from "../Page";
import { impatientClient } from "../service";
import { usePolled } from "../usePolled";
import { capitalised, percent } from "../words";
import { Listing, MatchLink, seconds, timeOf, trouble } from "./parts";
import { useStaff } from "./staff";

const POLL_MS = 2000;
/** From these on, a figure is marked. The alert rules have the same. */
const [LONG_WAIT_MS, NEARLY_FULL] = [10_000, 0.8];
const SAFE = "no acknowledged move can be lost";

export function Overview() {
  const { token } = useStaff();
  // Figures that are no longer true must not stay on the screen, so a failure is an answer too.
  const status = usePolled(() => impatientClient.getStatus(token).catch(trouble), POLL_MS);
  if (status === undefined) return <p class="waiting">Loading</p>;
  if (typeof status === "string") return <Problem text={status} />;
  const isStopped = status.durability.startsWith("play is stopped");
  return (
    <>
      <h1 class={isStopped ? "standing bad" : "standing"}>
        {isStopped ? "Play is stopped" : "The service is taking moves"}
        <small class={status.durability === SAFE ? undefined : "risk"}>
          {capitalised(status.durability.replace("play is stopped: ", ""))}.
        </small>
      </h1>
      {status.stoppedGames.map((cause) => (
        <Problem key={cause} text={`${capitalised(cause)}.`} />
      ))}
      {status.rules.length > 0 && <Details status={status} />}
    </>
  );
}

function Details({ status }: { status: GetStatusResponse }) {
  const { workers, queues, failedJobs, feedLagMs, archiveBacklog, redisMemoryShare } = status;
  const oldestMs = Math.max(0, ...queues.map((one) => (one.hasPeople ? Number(one.oldestMs) : 0)));
  const figures: [string, string | number, boolean?][] = [
    ["Servers", status.servers],
    ["Workers", workers.length, workers.length === 0],
    ["Unfinished matches", status.unfinishedMatches.toLocaleString("en-GB")],
    ["Longest wait for the AI", seconds(oldestMs), oldestMs > LONG_WAIT_MS],
    ["The feed's lag", seconds(feedLagMs), feedLagMs > LONG_WAIT_MS],
    ["Due for the archive", archiveBacklog ?? "no archive"],
    [
      "Redis's memory",
      redisMemoryShare === undefined ? "no limit" : percent(redisMemoryShare),
      (redisMemoryShare ?? 0) > NEARLY_FULL,
    ],
  ];
  return (
    <>
      <dl class="figures">
        {figures.map(([name, figure, isBad]) => (
          <div key={name} class={isBad ? "bad" : undefined}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <div class="columns">
        <Listing
          title="Queues"
          empty="No job is waiting."
          headings={["Game", "AI", "For", "Waiting", "In hand", "Oldest", "Workers"]}
          rows={queues.map((one) => [
            `${one.game}:${one.rulesVersion}`,
            one.ai,
            one.hasPeople ? "people" : "nobody",
            one.waiting,
            one.leased,
            one.waiting > 0 && seconds(one.oldestMs),
            one.workers || <b class="risk">none</b>,
          ])}
        />
        <Listing
          title="Workers"
          empty="No worker has been heard from in the last ten seconds."
          headings={["Name", "Last heard", "Plays"]}
          rows={workers.map((one) => [one.name, `${seconds(one.silentMs)} ago`, playsOf(one)])}
        />
        <Listing
          title="Dead letters"
          empty="No job has failed three times."
          headings={["When (UTC)", "Match", "Event", "Game", "AI"]}
          rows={failedJobs.map((one) => [
            timeOf(one.timeMs),
            <MatchLink key={one.matchId} matchId={one.matchId} />,
            one.seq,
            one.game,
            one.ai,
          ])}
        />
        <Listing
          title="Rules"
          empty=""
          headings={["Game", "Version", "Servers", "Workers"]}
          rows={status.rules.map((one) => [
            one.game,
            `${one.rulesVersion}${one.isDefault ? ", the default" : ""}`,
            one.servers,
            one.workers,
          ])}
        />
      </div>
    </>
  );
}

function playsOf({ plays }: WorkerStatus): string {
  const parts = plays.map((play) => play.split(":"));
  const games = new Set(parts.map((part) => part.slice(0, 2).join(":")));
  const bots = new Set(parts.filter((part) => part[2] === "bot").map((part) => `bot:${part[3]}`));
  return [...games, ...bots].join(", ");
}
