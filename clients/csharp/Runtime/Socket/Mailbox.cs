#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Turnfold
{
    /// <summary>A queue with one reader. Unity has no System.Threading.Channels.</summary>
    sealed class Mailbox<T> where T : class
    {
        readonly Queue<T> items = new();
        TaskCompletionSource<bool>? waiting;
        Exception? error;
        bool isClosed;

        public void Put(T item)
        {
            lock (items)
            {
                if (!isClosed) items.Enqueue(item);
                waiting?.TrySetResult(true);
            }
        }

        /// <summary>The reader gets what is left, and then the error or null. Only the first close counts.</summary>
        public void Close(Exception? cause = null)
        {
            lock (items)
            {
                if (!isClosed) (isClosed, error) = (true, cause);
                waiting?.TrySetResult(true);
            }
        }

        public async Task<T?> TakeAsync()
        {
            while (true)
            {
                Task arrival;
                lock (items)
                {
                    if (items.Count > 0) return items.Dequeue();
                    if (isClosed) return error == null ? (T?)null : throw error;
                    waiting = new(TaskCreationOptions.RunContinuationsAsynchronously);
                    arrival = waiting.Task;
                }
                await arrival;
            }
        }
    }
}
