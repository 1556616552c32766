#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Turnfold.V1;

namespace Turnfold
{
    public sealed partial class TurnfoldClient
    {
        const int FindTries = 5;

        public Task<CreateMatchResponse> CreateMatchAsync(CreateMatchRequest request, CancellationToken cancellation = default)
        {
            request = Copy(request);
            if (request.RequestId == "") request.RequestId = Randomness.RequestId();
            return CallAsync<CreateMatchResponse>(request, cancellation);
        }

        /// <summary>Takes an open seat, adding entropy to the deal unless the request has its own.</summary>
        public async Task<JoinMatchResponse> JoinMatchAsync(JoinMatchRequest request, CancellationToken cancellation = default)
        {
            request = Copy(request);
            var before = await GetMatchAsync(new GetMatchRequest { MatchId = request.MatchId, Invitation = request.Invitation }, cancellation);
            return await JoinAsync(before.View!, request, cancellation);
        }

        /// <summary>
        /// Seats the player with others who want the same, and gives the view once that match has
        /// started, or has ended without starting. Cancelling the wait gives up the seat.
        /// </summary>
        public async Task<MatchView> FindMatchAsync(FindMatchRequest wish, string name = "", CancellationToken cancellation = default)
        {
            wish = Copy(wish);
            var view = await TakeSeatAsync(wish, name, cancellation);
            try
            {
                while (view.Status == MatchStatus.Open)
                {
                    wish.WaitingIn = view.MatchId;
                    view = await StartOfAsync(view, cancellation) ?? await TakeSeatAsync(wish, name, cancellation);
                }
            }
            catch (OperationCanceledException)
            {
                _ = LeaveIfPossibleAsync(view.MatchId);
                throw;
            }
            return view;
        }

        /// <summary>Frees one's seat before the start, or declines a reserved one.</summary>
        public async Task<MatchView> LeaveMatchAsync(string matchId, CancellationToken cancellation = default) =>
            (await CallAsync<LeaveMatchResponse>(new LeaveMatchRequest { MatchId = matchId }, cancellation)).View!;

        public async Task<MatchView> CancelMatchAsync(string matchId, CancellationToken cancellation = default) =>
            (await CallAsync<CancelMatchResponse>(new CancelMatchRequest { MatchId = matchId }, cancellation)).View!;

        /// <summary>Gives the rematch, and your seat in it. Accept it with JoinMatchAsync and the same token.</summary>
        public Task<RematchResponse> RematchAsync(string matchId, CancellationToken cancellation = default) =>
            CallAsync<RematchResponse>(new RematchRequest { MatchId = matchId }, cancellation);

        async Task<JoinMatchResponse> JoinAsync(MatchView before, JoinMatchRequest request, CancellationToken cancellation)
        {
            if (request.RequestId == "") request.RequestId = Randomness.RequestId();
            if (request.Entropy.Length == 0) request.Entropy = Randomness.Bytes();
            request.WithReceipt = true;
            var joined = await CallAsync<JoinMatchResponse>(request, cancellation);
            // Entropy protects a deal only if the seed was fixed before the service received it.
            if (joined.View!.Commitment != before.Commitment)
            {
                const string message = "the service changed its seed during the join, so it may have picked the deal";
                throw new TurnfoldException(message, StatusCode.DataLoss, "HISTORY_LOST");
            }
            receipts.Keep(joined.Receipt);
            return joined;
        }

        async Task<MatchView> TakeSeatAsync(FindMatchRequest wish, string name, CancellationToken cancellation)
        {
            for (var tries = 1; ; tries++)
            {
                var found = await CallAsync<FindMatchResponse>(wish, cancellation);
                var view = found.View!;
                if (!view.Seats[found.Seat].Open) return view;
                try
                {
                    var request = new JoinMatchRequest { MatchId = view.MatchId, Name = name, Seat = found.Seat };
                    return (await JoinAsync(view, request, cancellation)).View!;
                }
                catch (OperationCanceledException)
                {
                    // The join may have been made, with only its reply cut off.
                    _ = LeaveIfPossibleAsync(view.MatchId);
                    throw;
                }
                catch (TurnfoldException error) when (error.Reason == "ALREADY_SEATED")
                {
                    // The player's other device joined first. Finding again might begin a second match.
                    return await GetMatchAsync(view.MatchId, cancellation);
                }
                catch (TurnfoldException error) when (error.Reason is "NO_OPEN_SEAT" or "MATCH_OVER" or "MATCH_NOT_FOUND" && tries < FindTries)
                {
                    // The reservation has lapsed.
                }
            }
        }

        /// <summary>Gives the view once the match has started or ended, or null if it is time to find again.</summary>
        async Task<MatchView?> StartOfAsync(MatchView waiting, CancellationToken cancellation)
        {
            await foreach (var message in FollowMatchAsync(waiting.MatchId, new() { After = waiting }, presence: true, cancellation))
            {
                if (message.View is { Status: not MatchStatus.Open }) return message.View;
                if (message.FindAgain) break;
            }
            return null;
        }

        async Task LeaveIfPossibleAsync(string matchId)
        {
            try
            {
                await LeaveMatchAsync(matchId);
            }
            catch (Exception error) when (error is TurnfoldException or ObjectDisposedException)
            {
                // The match has started, or the service will find the seat deserted.
            }
        }
    }
}
