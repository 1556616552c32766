#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Turnfold.V1;

namespace Turnfold
{
    public sealed class ClientOptions
    {
        /// <summary>How long to retry a service that has never answered, since the address may be wrong.</summary>
        public TimeSpan ConnectFor { get; set; } = TimeSpan.FromSeconds(3);

        /// <summary>How long to retry once it has. Keep it under ten minutes.</summary>
        public TimeSpan RetryFor { get; set; } = TimeSpan.FromMinutes(5);

        /// <summary>A call, or a watch between heartbeats, that hears nothing for this long is tried again.</summary>
        public TimeSpan Silence { get; set; } = TimeSpan.FromSeconds(35);

        /// <summary>Makes the socket for each connection. WebGL needs one that wraps the browser's.</summary>
        public Func<ISocket> NewSocket { get; set; } = () => new DotNetSocket();

        /// <summary>Waits. WebGL needs a function that does it without a timer's thread.</summary>
        public Func<TimeSpan, CancellationToken, Task> Delay { get; set; } = Task.Delay;
    }

    public sealed class WatchOptions
    {
        /// <summary>The watch begins with the event after this view, and without one from the first.</summary>
        public MatchView? After { get; set; }

        /// <summary>A watcher that is behind skips to the newest event.</summary>
        public bool LatestOnly { get; set; }

        /// <summary>Shows a finished match as this seat saw it.</summary>
        public int? AsSeat { get; set; }

        /// <summary>A private match's invitation, beside a player's token.</summary>
        public string Invitation { get; set; } = "";

        /// <summary>Gets what the watch tells between events: who is connected, signals, and the true deadline.</summary>
        public Action<WatchMatchResponse>? OnHeartbeat { get; set; }
    }
}
