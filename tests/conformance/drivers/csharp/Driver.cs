using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Turnfold;
using Turnfold.V1;

/// <summary>The C# client's driver. Given a check's name and a URL, it runs that check instead.</summary>
static class Driver
{
    static TurnfoldClient shared = new();

    static void Main(string[] arguments)
    {
        if (arguments.Length > 0)
        {
            MainLoop.Run(() => (Task)typeof(Checks).GetMethod(arguments[0])!.Invoke(null, new object[] { arguments[1] })!);
            return;
        }
        while (Console.ReadLine() is { } line) _ = AnswerAsync(JObject.Parse(line));
    }

    static void Tell(JObject command, string name, object value) =>
        Console.WriteLine(new JObject { ["id"] = command["id"], [name] = JToken.FromObject(value) }.ToString(Formatting.None));

    static async Task AnswerAsync(JObject command)
    {
        try
        {
            Tell(command, "result", await PerformAsync(command));
        }
        catch (Exception error)
        {
            Tell(command, "error", (error as TurnfoldException)?.Reason ?? error.ToString());
        }
    }

    static Token TokenOf(JObject command)
    {
        if (command["tokens"]?.ToObject<Queue<string>>() is not { } left) return (string?)command["token"] ?? "";
        return new Token(_ => Task.FromResult(left.Count > 1 ? left.Dequeue() : left.Peek()));
    }

    static async Task<object> PerformAsync(JObject command)
    {
        var (matchId, seq) = ((string?)command["matchId"] ?? "", (int?)command["seq"] ?? 0);
        var view = new MatchView { MatchId = matchId, Seq = seq, Offer = new() { Seq = seq } };
        var client = shared.WithToken(TokenOf(command));
        switch ((string?)command["do"])
        {
            case "connect":
                shared.Dispose();
                shared = new TurnfoldClient((string)command["url"]!);
                return new { };
            case "create":
                var seats = command["seats"]!.Select(seat => (string?)seat == "open" ? new Seat { Open = true } : new Seat { Ai = (string)seat! });
                var created = await client.CreateMatchAsync(new() { Game = (string)command["game"]!, Seats = seats.ToList() });
                return new { matchId = created.View!.MatchId };
            case "join":
                return new { seatToken = (await client.JoinMatchAsync(new() { MatchId = matchId })).SeatToken };
            case "get":
                return new { seq = (await client.GetMatchAsync(matchId)).Seq };
            case "move":
                return new { seq = (await client.SubmitMoveAsync(view, (string)command["move"]!)).Seq };
            case "offer":
                return new { seq = (await client.MakeOfferAsync(matchId, OfferKind.Draw)).Seq };
            case "accept":
                return new { seq = (await client.AnswerOfferAsync(view, accept: true)).Seq };
            case "receipt":
                return new { text = client.LatestReceipt(matchId) };
            default:
                await foreach (var update in client.WatchMatchAsync(matchId)) Tell(command, "seq", update.View.Seq);
                return new { };
        }
    }
}
