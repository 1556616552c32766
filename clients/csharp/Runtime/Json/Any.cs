#nullable enable
using System;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Turnfold.V1
{
    /// <summary>A game's own data, such as its board.</summary>
    [JsonConverter(typeof(Converter))]
    public sealed class Any
    {
        const string Struct = "google.protobuf.Struct";
        readonly JObject packed;

        Any(JObject packed) => this.packed = packed;

        /// <summary>Such as "turnfold.v1.OregonView", or "google.protobuf.Struct" for a plug-in's dict.</summary>
        public string TypeName
        {
            get
            {
                var url = (string?)packed["@type"] ?? "";
                return url.Substring(url.LastIndexOf('/') + 1);
            }
        }

        /// <summary>The data as plain JSON.</summary>
        public JObject Json => TypeName == Struct ? packed["value"] as JObject ?? new JObject() : packed;

        /// <summary>Reads the data as a shipped game's message, or as a class of your own.</summary>
        public T Unpack<T>() where T : class
        {
            var isGenerated = typeof(T).Namespace == typeof(Any).Namespace;
            if (isGenerated && TypeName != $"turnfold.v1.{typeof(T).Name}")
            {
                throw new InvalidOperationException($"it holds a {TypeName}, not a {typeof(T).Name}");
            }
            return ProtoJson.Read<T>(Json);
        }

        [Preserve]
        sealed class Converter : JsonConverter<Any>
        {
            public override Any? ReadJson(JsonReader reader, Type type, Any? existing, bool hasExisting, JsonSerializer serializer) =>
                reader.TokenType == JsonToken.Null ? null : new Any(JObject.Load(reader));

            public override void WriteJson(JsonWriter writer, Any? value, JsonSerializer serializer) =>
                value!.packed.WriteTo(writer);
        }
    }
}
