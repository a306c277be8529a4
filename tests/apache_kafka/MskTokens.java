import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/** Stands in for MSK's check: the token must be a URL signed by one made-up key, in one region. */
public class MskTokens implements AuthenticateCallbackHandler {
    static final String WANTED = ".*Action=kafka-cluster%3AConnect&.*"
        + "X-Amz-Credential=MADEUPKEY%2F\\d{8}%2Feu-west-1%2Fkafka-cluster%2F.*X-Amz-Signature=.*";

    public void handle(Callback[] callbacks) {
        if (callbacks[0] instanceof OAuthBearerValidatorCallback check) {
            String token = check.tokenValue();
            if (new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8).matches(WANTED)) {
                long now = System.currentTimeMillis();
                check.token(new BasicOAuthBearerToken(token, Set.of(), now + 900_000, "ada", now));
            } else {
                check.error("invalid_token", null, null);
            }
        }
    }

    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {}

    public void close() {}
}
