#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Turnfold
{
    /// <summary>A caller's token: a string, or a function that can replace one that has expired.</summary>
    public sealed class Token
    {
        readonly string text = "";
        readonly Func<CancellationToken, Task<string>>? source;

        /// <summary>The function is called for each attempt, so it should keep a token until that is about to expire.</summary>
        public Token(Func<CancellationToken, Task<string>> source) => this.source = source;

        Token(string text) => this.text = text;

        public static implicit operator Token(string text) => new(text);

        internal bool CanRefresh => source != null;

        internal async Task<string> CurrentAsync(CancellationToken cancellation) =>
            (source == null ? text : await source(cancellation)).Trim();
    }
}
