using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Turnfold;
using Turnfold.V1;

/// <summary>What only the C# client has. Each runs on a MainLoop, against a service with a worker.</summary>
static class Checks
{
    public static async Task EverythingHappensOnTheCallersThread(string url)
    {
        var (threads, told) = (new HashSet<int>(), new List<bool>());
        void Note() => threads.Add(Thread.CurrentThread.ManagedThreadId);
        Tapped? socket = null;
        using var client = new TurnfoldClient(url, new() { NewSocket = () => socket = new Tapped(text => { Note(); return text; }) });
        client.ConnectionChanged += isConnected => { Note(); told.Add(isConnected); };
        var (view, seats) = await SeatedAsync(client);
        var token = seats[0];
        client.Token = new Token(async _ => { Note(); await Task.Yield(); return token; });
        var present = new TaskCompletionSource<bool>();
        var options = new WatchOptions { After = view, OnHeartbeat = beat => { Note(); if (beat.Connected.Contains(0)) present.TrySetResult(true); } };
        var watch = client.WatchMatchAsync(view.MatchId, options).GetAsyncEnumerator();
        var next = watch.MoveNextAsync();
        await present.Task;

        socket!.Dispose();
        await client.ResignMatchAsync(view.MatchId);

        Equal(await next, true);
        Note();
        Equal(watch.Current.Event.Resigned!.Seat, 0);
        Equal(threads.Count, 1);
        Equal(told, new[] { false, true });
    }

    /// <summary>The test closes the socket while this stands still, and then types a line.</summary>
    public static async Task AWatchGoesOnAfterAStall(string url)
    {
        using var client = new TurnfoldClient(url);
        var (view, seats) = await SeatedAsync(client);
        var seen = new List<int>();
        await foreach (var update in client.WatchMatchAsync(view.MatchId))
        {
            seen.Add(update.View.Seq);
            if (update.View.Seq != view.Seq) continue;
            Console.WriteLine($"{view.MatchId} {seats[0]}");
            Console.ReadLine();
        }
        Equal(seen, new[] { 1, 2, 3, 4 });
    }

    public static async Task CancellingEndsOnlyItsOwnCallAndGivesUpAWaitingSeat(string url)
    {
        using var client = new TurnfoldClient(url);
        var guest = await client.CreateGuestAsync();
        client.Token = guest.Token;
        using var cancellation = new CancellationTokenSource();
        var feed = client.WatchEventsAsync().GetAsyncEnumerator();
        var finding = client.FindMatchAsync(new() { Game = "cinque-terre", Players = 2 }, "Ada", cancellation.Token);
        while (await feed.MoveNextAsync() && feed.Current.Summary!.Seats[0].Open) { }

        cancellation.Cancel();

        await ThrowsAsync<OperationCanceledException>(finding);
        await UntilWaitingNowhereAsync(client, guest.PlayerId);
        var waiting = client.WatchMatchAsync((await SeatedAsync(client)).View.MatchId, new() { LatestOnly = true }).GetAsyncEnumerator();
        await waiting.MoveNextAsync();
        var next = waiting.MoveNextAsync().AsTask();
        client.Dispose();
        await ThrowsAsync<ObjectDisposedException>(next);
    }

    public static async Task CancellingAsTheSeatIsTakenGivesItUp(string url)
    {
        using var cancellation = new CancellationTokenSource();
        string CancellingAtTheJoinsReply(string text)
        {
            if (text.Contains("\"Ada\"")) cancellation.Cancel();
            return text;
        }
        using var client = new TurnfoldClient(url, new() { NewSocket = () => new Tapped(CancellingAtTheJoinsReply) });
        var guest = await client.CreateGuestAsync();
        client.Token = guest.Token;

        var finding = client.FindMatchAsync(new() { Game = "cinque-terre", Players = 2 }, "Ada", cancellation.Token);

        await ThrowsAsync<OperationCanceledException>(finding);
        await UntilWaitingNowhereAsync(client, guest.PlayerId);
    }

    public static async Task MessagesAreTypedAndTextStaysText(string url)
    {
        const string name = "2027-01-01T00:00:00Z", other = "<b>Zoë \"🎲\"</b>";
        JsonConvert.DefaultSettings = () => new() { MissingMemberHandling = MissingMemberHandling.Error };
        string FromANewerService(string text) =>
            text.Replace("\"OFFER_KIND_PAUSE\"", "\"OFFER_KIND_REMATCH\"").Replace("\"matchId\":", "\"novelty\":{},\"matchId\":");
        using var client = new TurnfoldClient(url, new() { NewSocket = () => new Tapped(FromANewerService) });
        var request = new CreateMatchRequest
        {
            Game = "oregon", Seats = { new() { Name = name }, new() { Name = other } }, Clock = new() { TurnS = 600 },
            Offers = { OfferKind.Draw, OfferKind.Pause },
        };

        var view = (await client.CreateMatchAsync(request)).View!;

        Equal(view.Seats.Select(seat => seat.Name), new[] { name, other });
        Equal(view.Offers, new[] { OfferKind.Draw, OfferKind.Unspecified });
        Equal((view.ToMove, view.MySeat, view.DeadlineMs > int.MaxValue), ((int?)0, (int?)null, true));
        Equal(view.State!.Unpack<OregonView>().Players.Count, view.State.Json["players"]!.Count());
        await ThrowsAsync<InvalidOperationException>(Task.Run(() => view.State.Unpack<CinqueTerreView>()));
        Equal((await client.CreateMatchAsync(request)).View!.MatchId == view.MatchId, false);
        var auction = (await client.CreateMatchAsync(new() { Game = "auction", Seats = { new(), new() } })).View!;
        Equal((auction.State!.TypeName, auction.State.Json.ContainsKey("@type"), auction.State.Json.Count > 0), ("google.protobuf.Struct", false, true));
        request.Seats[0].Name = new string('x', 100_000);
        Equal((await ThrowsAsync<TurnfoldException>(client.CreateMatchAsync(request))).Reason, "MALFORMED_REQUEST");
    }

    public static async Task EachCallOfAPlayersAppWorks(string url)
    {
        using var client = new TurnfoldClient(url);
        Equal((await client.ListGamesAsync()).Any(game => game.Name == "oregon"), true);
        Equal((await client.ListKeysAsync())[0].Current, true);
        var guest = client.WithToken(await client.ReplaceGuestTokenAsync((await client.CreateGuestAsync()).Token));
        var unwanted = await guest.CreateMatchAsync(new() { Game = "oregon", Seats = { new() { Open = true }, new() { Open = true } } });
        Equal((await guest.CancelMatchAsync(unwanted.View!.MatchId)).EndReason, "cancelled");
        var (created, seats) = await SeatedAsync(client);
        var (first, second, id) = (client.WithToken(seats[0]), client.WithToken(seats[1]), created.MatchId);

        var view = await first.GetMatchAsync(id);
        Equal((await first.PreviewMoveAsync(view, view.LegalMoves[0])).Effects.Count > 0, true);
        var hint = (await first.AnalyzeAsync(id)).Moves[0].Move;
        await first.SendSignalAsync(id, "Good luck");
        view = await first.SubmitMoveAsync(view, hint);
        Equal((await ThrowsAsync<TurnfoldException>(second.UndoMoveAsync(view))).Code, StatusCode.FailedPrecondition);
        Equal((await first.ReclaimSeatAsync(id)).Seq, view.Seq);
        var paused = await second.AnswerOfferAsync(await first.MakeOfferAsync(id, OfferKind.Pause), accept: true);
        Equal((paused.PausedUntilMs > 0, (await first.ResumeMatchAsync(id)).PausedUntilMs), (true, 0L));
        await second.ResignMatchAsync(id);

        var reviewed = new List<string>();
        await foreach (var decision in first.ReviewMatchAsync(id)) reviewed.Add(decision.Played!.Move);
        Equal(reviewed, new[] { hint });
        Equal(((await first.AuditMatchAsync(id)).Sound, (await first.ExportMatchAsync(id)).Contains(id)), (true, true));
        Equal((await first.RematchAsync(id)).View!.RematchOf, id);
    }

    static async Task<(MatchView View, List<string> Tokens)> SeatedAsync(TurnfoldClient client)
    {
        var request = new CreateMatchRequest { Game = "overland-route", Seats = { new(), new() }, Hints = true, Offers = { OfferKind.Pause } };
        var created = await client.CreateMatchAsync(request);
        return (created.View!, created.SeatTokens);
    }

    static void Equal(object? found, object? expected)
    {
        var (one, other) = (JToken.FromObject(found!), JToken.FromObject(expected!));
        if (!JToken.DeepEquals(one, other)) throw new Exception($"found {one}, and expected {other}");
    }

    static async Task<T> ThrowsAsync<T>(Task task) where T : Exception
    {
        try
        {
            await task;
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"it did not throw {typeof(T).Name}");
    }

    static async Task UntilWaitingNowhereAsync(TurnfoldClient client, string playerId)
    {
        var mine = new ListMatchesRequest { PlayerId = playerId, Status = MatchStatus.Open };
        while ((await client.ListMatchesAsync(mine)).Matches.Count > 0) await Task.Delay(20);
    }

    /// <summary>A socket of the app's own, which passes each message that it receives through a function.</summary>
    sealed class Tapped : ISocket
    {
        readonly DotNetSocket inner = new();
        readonly Func<string, string> tap;

        public Tapped(Func<string, string> tap) => this.tap = tap;

        public Task ConnectAsync(Uri address, string subprotocol, CancellationToken cancellation) => inner.ConnectAsync(address, subprotocol, cancellation);

        public Task SendAsync(string text, CancellationToken cancellation) => inner.SendAsync(text, cancellation);

        public async Task<string> ReceiveAsync(CancellationToken cancellation) => tap(await inner.ReceiveAsync(cancellation));

        public void Dispose() => inner.Dispose();
    }
}
