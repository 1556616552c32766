#nullable enable
using System;
using System.IO;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;

namespace Turnfold
{
    /// <summary>Reads and writes protobuf's JSON, whatever default settings the app has given Json.NET.</summary>
    static class ProtoJson
    {
        static readonly JsonSerializer Writer = JsonSerializer.Create(new JsonSerializerSettings
        {
            DefaultValueHandling = DefaultValueHandling.Ignore,
            Converters = { new StringEnumConverter() },
        });
        static readonly JsonSerializer Reader = JsonSerializer.Create(new JsonSerializerSettings
        {
            // A key such as "$id" is a game's own.
            MetadataPropertyHandling = MetadataPropertyHandling.Ignore,
            Converters = { new OpenEnums() },
        });

        // A player may be called "2027-01-01T00:00:00", and that must stay text.
        public static JObject Parse(string text) =>
            JObject.Load(new JsonTextReader(new StringReader(text)) { DateParseHandling = DateParseHandling.None, MaxDepth = null });

        public static T Read<T>(JObject message) => message.ToObject<T>(Reader)!;

        public static JObject Write(object message) => JObject.FromObject(message, Writer);

        /// <summary>Reads a value that a newer service has added as Unspecified.</summary>
        sealed class OpenEnums : StringEnumConverter
        {
            public override object? ReadJson(JsonReader reader, Type type, object? existing, JsonSerializer serializer)
            {
                try
                {
                    return base.ReadJson(reader, type, existing, serializer);
                }
                catch (JsonSerializationException)
                {
                    return Activator.CreateInstance(type);
                }
            }
        }
    }

    /// <summary>Unity's linker keeps whatever has an attribute of this name, which only Json.NET calls.</summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Property)]
    sealed class PreserveAttribute : Attribute { }
}
