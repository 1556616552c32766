#nullable enable
using System;
using System.Diagnostics;

namespace Turnfold
{
    /// <summary>The failures in a row of one call or stream, and the pause after each.</summary>
    sealed class Attempts
    {
        // During a rollout some servers lack a new game. One that no server has must soon be an
        // error, so only a match that has been served is waited for as long as an outage.
        static readonly TimeSpan UnservedGame = TimeSpan.FromSeconds(3);
        // A stream that stayed open this long had a good token, even if it had nothing to send.
        static readonly TimeSpan AcceptedAfter = TimeSpan.FromSeconds(1);
        static readonly int[] RefreshPausesMs = { 0, 250, 1000 };
        const int MaxPauseMs = 1000;

        readonly Stopwatch failing = new(), open = new();
        readonly bool canRefresh;
        bool wasServed;
        int refreshes;
        string sent = "", lastExpired = "";

        public Attempts(bool canRefresh, bool wasServed) => (this.canRefresh, this.wasServed) = (canRefresh, wasServed);

        public void Begin(string token)
        {
            sent = token;
            open.Restart();
        }

        public void Succeeded()
        {
            (wasServed, refreshes) = (true, 0);
            failing.Reset();
        }

        /// <summary>Gives the pause before the next attempt, or null if there is to be none.</summary>
        public TimeSpan? PauseAfter(TurnfoldException error, TimeSpan budget)
        {
            if (error.Reason == "TOKEN_EXPIRED" && canRefresh) return PauseBeforeRefresh();
            failing.Start();
            var awaitsGame = error.Reason == "GAME_UNAVAILABLE" && (wasServed || failing.Elapsed < UnservedGame);
            var isRetryable = error.Code == StatusCode.Unavailable || awaitsGame || error.Reason == "RATE_LIMITED";
            if (!isRetryable || failing.Elapsed >= budget) return null;
            // The jitter keeps callers from returning all at once.
            var jitter = 0.5 + Randomness.Bytes()[0] / 512.0;
            return TimeSpan.FromMilliseconds(Math.Min(50 + failing.ElapsedMilliseconds / 2, MaxPauseMs) * jitter);
        }

        TimeSpan? PauseBeforeRefresh()
        {
            failing.Reset();
            if (open.Elapsed >= AcceptedAfter && sent != lastExpired) refreshes = 0;
            lastExpired = sent;
            return refreshes < RefreshPausesMs.Length ? TimeSpan.FromMilliseconds(RefreshPausesMs[refreshes++]) : null;
        }
    }
}
