using System;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;

/// <summary>One thread that runs every continuation, as a game engine's main loop does.</summary>
sealed class MainLoop : SynchronizationContext
{
    readonly BlockingCollection<Action> posted = new();

    public override void Post(SendOrPostCallback callback, object? state) => posted.Add(() => callback(state));

    public override SynchronizationContext CreateCopy() => this;

    public static void Run(Func<Task> main)
    {
        var loop = new MainLoop();
        SetSynchronizationContext(loop);
        var running = main();
        while (!running.IsCompleted)
        {
            if (loop.posted.TryTake(out var action, millisecondsTimeout: 50)) action();
        }
        running.GetAwaiter().GetResult();
    }
}
