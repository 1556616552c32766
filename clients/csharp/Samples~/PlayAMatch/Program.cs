using System;
using Turnfold;
using Turnfold.V1;

using var client = new TurnfoldClient(args.Length > 0 ? args[0] : "http://127.0.0.1:8080");
client.ConnectionChanged += isConnected => Console.WriteLine(isConnected ? "Back." : "Waiting…");
client.Token = (await client.CreateGuestAsync()).Token;

var view = await client.FindMatchAsync(new FindMatchRequest { Game = "oregon", Players = 2 });
Console.WriteLine($"Match {view.MatchId} has started.");
var answered = 0;
await foreach (var update in client.WatchMatchAsync(view.MatchId, new() { LatestOnly = true }))
{
    view = update.View;
    if (view.LegalMoves.Count == 0 || view.DecisionSeq == answered) continue;
    answered = view.DecisionSeq;
    try
    {
        await client.SubmitMoveAsync(view, view.LegalMoves[new Random().Next(view.LegalMoves.Count)]);
    }
    catch (TurnfoldException error) when (error.Reason is "STALE_SEQ" or "MATCH_OVER")
    {
        // The match has gone on, and the watch will say how.
    }
}
Console.WriteLine($"It ended with the scores {string.Join(", ", view.Scores)}.");
