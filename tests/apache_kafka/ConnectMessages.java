import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.json.JsonConverter;

/** Prints messages as Kafka Connect's JsonConverter writes them: a name, a key and a value a line. */
public class ConnectMessages {
    static final Schema TEXT = Schema.OPTIONAL_STRING_SCHEMA;
    static final Schema RATING = Decimal.builder(1).optional().build();
    static final Schema PLAIN = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA)
        .field("body", TEXT).field("rating", RATING).field("published", Timestamp.SCHEMA).build();

    // The shapes that Debezium's manual gives for a table with the primary key `pk`.
    static final Schema KEY = SchemaBuilder.struct().name("shop.public.reviews.Key")
        .field("pk", Schema.INT32_SCHEMA).build();
    static final Schema ROW = SchemaBuilder.struct().name("shop.public.reviews.Value").optional()
        .field("pk", Schema.INT32_SCHEMA).field("body", TEXT).field("rating", RATING)
        .field("published", SchemaBuilder.int32().name("io.debezium.time.Date").optional().build()).build();
    static final Schema SOURCE = SchemaBuilder.struct().name("io.debezium.connector.postgresql.Source")
        .field("connector", TEXT).field("table", TEXT).build();
    static final Schema CHANGE = SchemaBuilder.struct().name("shop.public.reviews.Envelope")
        .field("before", ROW).field("after", ROW).field("source", SOURCE)
        .field("op", Schema.STRING_SCHEMA).field("ts_ms", Schema.INT64_SCHEMA).build();

    static Struct row(int pk, String body) {
        return new Struct(ROW).put("pk", pk).put("body", body)
            .put("rating", new BigDecimal("4.5")).put("published", 20151);
    }

    static void change(JsonConverter json, String name, int pk, String op, Struct before, Struct after) {
        Struct source = new Struct(SOURCE).put("connector", "postgresql").put("table", "reviews");
        Struct value = new Struct(CHANGE).put("before", before).put("after", after)
            .put("source", source).put("op", op).put("ts_ms", System.currentTimeMillis());
        print(name, json.fromConnectData("", KEY, new Struct(KEY).put("pk", pk)), json.fromConnectData("", CHANGE, value));
    }

    static void print(String name, byte[] key, byte[] value) {
        System.out.println(name + "\t" + new String(key, StandardCharsets.UTF_8) + "\t" + new String(value, StandardCharsets.UTF_8));
    }

    public static void main(String[] arguments) {
        for (String schemas : new String[] {"true", "false"}) {
            JsonConverter json = new JsonConverter();
            String decimals = schemas.equals("true") ? "BASE64" : "NUMERIC";
            json.configure(Map.of("schemas.enable", schemas, "decimal.format", decimals), false);
            Struct plain = new Struct(PLAIN).put("id", 7).put("body", "Sharp lens").put("rating", new BigDecimal("4.5"))
                .put("published", java.util.Date.from(Instant.parse("2025-03-04T09:30:00Z")));
            print("plain " + schemas, new byte[0], json.fromConnectData("", PLAIN, plain));
            String name = "changes " + schemas;
            change(json, name, 1, "r", null, row(1, "First draft"));
            change(json, name, 2, "c", null, row(2, "Soon deleted"));
            change(json, name, 3, "c", null, row(3, "Kept"));
            change(json, name, 1, "u", null, row(1, "Corrected"));
            change(json, name, 2, "d", new Struct(ROW).put("pk", 2), null);
        }
    }
}
