#nullable enable
using Newtonsoft.Json;
using Turnfold.V1;

namespace Turnfold
{
    /// <summary>One event, and the match just after it.</summary>
    public sealed class Update
    {
        internal Update(Event happened, MatchView view) => (Event, View) = (happened, view);

        public Event Event { get; }

        public MatchView View { get; }
    }
}

namespace Turnfold.V1
{
    public sealed partial class MatchView
    {
        /// <summary>
        /// The views of one sealed round, or on both sides of an offer, ask for the same move, and
        /// have the same number here. Move once for each.
        /// </summary>
        [JsonIgnore]
        public int DecisionSeq => RoundSeq > 0 ? RoundSeq : PositionSeq > 0 ? PositionSeq : Seq;
    }
}
