#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using Turnfold.V1;

namespace Turnfold
{
    public sealed partial class TurnfoldClient
    {
        const double MinSilenceS = 3;

        /// <summary>Gives each event once and in order until the match ends, through any broken connection.</summary>
        public async IAsyncEnumerable<Update> WatchMatchAsync(
            string matchId, WatchOptions? options = null, [EnumeratorCancellation] CancellationToken cancellation = default)
        {
            options ??= new WatchOptions();
            await foreach (var message in FollowMatchAsync(matchId, options, presence: options.OnHeartbeat != null, cancellation))
            {
                if (message.View != null) yield return new Update(message.Event!, message.View);
                else options.OnHeartbeat?.Invoke(message);
            }
        }

        /// <summary>Gives the player's feed after the cursor, or from its oldest event, without end.</summary>
        public async IAsyncEnumerable<WatchEventsResponse> WatchEventsAsync(
            string cursor = "", [EnumeratorCancellation] CancellationToken cancellation = default)
        {
            var request = new WatchEventsRequest { Cursor = cursor };
            await foreach (var message in connection.FollowAsync<WatchEventsResponse>(request, Token, () => connection.Silence, cancellation))
            {
                request.Cursor = message.Cursor;
                if (message.Summary != null) yield return message;
            }
        }

        /// <summary>Gives each of the seat's decisions in a finished match, in order, as the workers rate it.</summary>
        public async IAsyncEnumerable<ReviewMatchResponse> ReviewMatchAsync(
            string matchId, [EnumeratorCancellation] CancellationToken cancellation = default)
        {
            var (request, lastSeq) = (new ReviewMatchRequest { MatchId = matchId }, 0);
            await foreach (var decision in connection.FollowAsync<ReviewMatchResponse>(request, Token, () => connection.Silence, cancellation))
            {
                // A stream that is opened again begins from the first.
                if (decision.Seq <= lastSeq) continue;
                lastSeq = decision.Seq;
                yield return decision;
            }
        }

        async IAsyncEnumerable<WatchMatchResponse> FollowMatchAsync(
            string matchId, WatchOptions options, bool presence, [EnumeratorCancellation] CancellationToken cancellation)
        {
            var last = options.After ?? new MatchView();
            var request = new WatchMatchRequest
            {
                MatchId = matchId, AfterSeq = last.Seq, AfterHash = last.Hash, LatestOnly = options.LatestOnly, AsSeat = options.AsSeat,
                Invitation = options.Invitation, Presence = presence, WithReceipt = true, ClockHeartbeats = true,
            };
            await foreach (var message in connection.FollowAsync<WatchMatchResponse>(request, Token, () => SilenceWith(last.Clock), cancellation))
            {
                var shownMs = last.DeadlineMs > 0 ? last.DeadlineMs : last.StartByMs;
                if (message.View != null)
                {
                    last = message.View;
                    (request.AfterSeq, request.AfterHash) = (last.Seq, last.Hash);
                    receipts.Keep(message.Receipt);
                }
                else if (message.DeadlineMs > 0 && shownMs > 0)
                {
                    // The server may not be the one that gave the view, so its own figure is less sure.
                    message.GivenBackMs = message.DeadlineMs - shownMs;
                }
                yield return message;
            }
        }

        /// <summary>A lost watch must be noticed well within a turn.</summary>
        TimeSpan SilenceWith(Clock? clock)
        {
            var seconds = connection.Silence.TotalSeconds;
            foreach (var limitS in new[] { clock?.TurnS ?? 0, clock?.BankS ?? 0 })
            {
                if (limitS > 0) seconds = Math.Min(seconds, Math.Max(limitS / 3.0, MinSilenceS));
            }
            return TimeSpan.FromSeconds(seconds);
        }
    }
}
