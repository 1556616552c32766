#nullable enable
using System.Collections.Generic;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Turnfold.V1;

namespace Turnfold
{
    /// <summary>Keeps the newest receipt of each match.</summary>
    sealed class Receipts
    {
        const int MatchesKept = 10_000;

        readonly Dictionary<string, Receipt> latest = new();
        readonly Queue<string> oldestFirst = new();

        public void Keep(Receipt? receipt)
        {
            if (receipt == null) return;
            lock (latest)
            {
                if (!latest.TryGetValue(receipt.MatchId, out var kept)) oldestFirst.Enqueue(receipt.MatchId);
                if (kept == null || kept.Seq < receipt.Seq) latest[receipt.MatchId] = receipt;
                if (latest.Count > MatchesKept) latest.Remove(oldestFirst.Dequeue());
            }
        }

        public string? AsText(string matchId)
        {
            lock (latest)
            {
                if (!latest.TryGetValue(matchId.Trim().ToLowerInvariant(), out var kept)) return null;
                return new JObject
                {
                    ["receipt"] = new JObject { ["hash"] = kept.Hash, ["match_id"] = kept.MatchId, ["seq"] = kept.Seq },
                    ["signature"] = new JObject { ["key"] = kept.PublicKey, ["value"] = kept.Signature },
                }.ToString(Formatting.None) + "\n";
            }
        }
    }
}
