#include "unit.h"

#include "base/privacy.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* The numbers depend on what earlier tests scrubbed. */
static const char *unnumbered(const char *text) {
    Text plain = {0};
    for (const char *at = text; *at; at++) {
        const bool after_placeholder =
            ends_with(text_of(plain), "$REDACTED") || ends_with(text_of(plain), "$OWNER");
        if (!after_placeholder || !isdigit((unsigned char)*at))
            PUSH(plain, *at);
    }
    return text_of(plain);
}

static void becomes(const char *text, const char *expected) {
    const char *clean = scrubbed(text);
    assert_string_equal(unnumbered(clean), expected);
    assert_string_equal(scrubbed(clean), clean);
}

static void survives(const char *text) {
    assert_string_equal(scrubbed(text), text);
}

TEST(a_value_is_hidden_when_its_name_says_credential) {
    becomes("env HF_TOKEN=abc PGPASSWORD=1234 OPENAI_KEY=x ./app",
            "env HF_TOKEN=$REDACTED PGPASSWORD=$REDACTED OPENAI_KEY=$REDACTED ./app");
    becomes("-O2 -DAPI_KEY=77 -DN=512", "-O2 -DAPI_KEY=$REDACTED -DN=512");
    becomes("app --password hunter --hf-token abc -n 3",
            "app --password $REDACTED --hf-token $REDACTED -n 3");
    becomes("AWS_SECRET_ACCESS_KEY=/k7+Md/x app", "AWS_SECRET_ACCESS_KEY=$REDACTED app");
    becomes("HF_TOKEN_PROD=0a1b2c3d4e5f6 -Ddb.password=x --authToken=y",
            "HF_TOKEN_PROD=$REDACTED -Ddb.password=$REDACTED --authToken=$REDACTED");
    becomes("{\"api_key\":\"abc\",\"n\":1}", "{\"api_key\":\"$REDACTED\",\"n\":1}");
    becomes("password = abc\npassword: def\n", "password = $REDACTED\npassword: $REDACTED\n");
    becomes("curl -H 'Authorization: Bearer abc' -H 'X-Api-Key: def' -H 'Cookie: a=b; c=d' -u bob:ghi x",
            "curl -H 'Authorization: Bearer $REDACTED' -H 'X-Api-Key: $REDACTED' -H 'Cookie: $REDACTED' -u "
            "$REDACTED x");
    becomes("mysql -pabc db; sshpass -p def ssh -p 22 x",
            "mysql -p$REDACTED db; sshpass -p $REDACTED ssh -p 22 x");
}

TEST(the_options_of_common_tools_lose_their_passwords) {
    becomes("curl -sSu bob:abc -ubob:def -E c.pem:ghi -b id=jkl -x bob:mno@proxy:80 x",
            "curl -sSu $REDACTED -u$REDACTED -E $REDACTED -b $REDACTED -x $REDACTED@proxy:80 x");
    becomes("https_proxy=bob:abc@proxy:80 app", "https_proxy=$REDACTED@proxy:80 app");
    becomes("ssh-keygen -p -P abc -N def -f id", "ssh-keygen -p -P $REDACTED -N $REDACTED -f id");
    becomes("openssl rsa -passin pass:abc; keytool -storepass def; unzip -P ghi a.zip",
            "openssl rsa -passin $REDACTED; keytool -storepass $REDACTED; unzip -P $REDACTED a.zip");
    becomes("aws configure set aws_secret_access_key abc",
            "aws configure set aws_secret_access_key $REDACTED");
    becomes("wandb login 0a1b2c3d4e5f6a7b", "wandb login $REDACTED");
    survives("ssh-keygen -N '' -f id && app -N 512 -P 4; curl -E c.pem -x proxy:80 x | app -b 64 -upper:1");
    survives("/opt/curl/bin/app -b 64; /data/login/app -p 4");
    survives("gcc -E a:b -x c; app --proxy git@host; config set cache_key name");
}

TEST(a_token_in_the_path_of_a_url_is_hidden) {
    becomes("https://example.invalid/t/ab-0a1b2c3d-0a1b-0a1b2c3d4e5f/channel",
            "https://example.invalid/t/$REDACTED/channel");
    becomes("https://example.invalid/api/webhooks/12/0a1b2c3d4e5f6a7b x",
            "https://example.invalid/api/webhooks/$REDACTED x");
    survives("https://example.invalid/t/static-cublas-12-is-slow/1234 /data/t/0a1b2c3d4e5f6a7b/x");
}

TEST(a_password_is_hidden_whole_however_it_is_quoted) {
    const Words commands =
        WORDS("app --password='QQ QQ' -n", "app --password \"QQ QQ\" -n", "app '--password=QQ QQ' -n",
              "app --password=QQ\\ QQ -n", "app --password=QQ!QQ! -n", "app --password='QQ! QQ' -n",
              "app --password=\"QQ\\\"QQ QQ\" -n", "app --password=QQ,QQ;QQ&QQ -n", "app --password=$QQqq -n",
              "cc -DAPI_KEY='\"QQ QQ\"' -n", "env \"PASSWORD=QQ QQ\" app -n");
    EACH (command, commands) {
        const char *nested = *command;
        for (int depth = 0; depth < 2; depth++) {
            assert_null(strstr(scrubbed(nested), "QQ"));
            assert_non_null(strstr(scrubbed(nested), " -n"));
            nested = shell_line(WORDS("linklab", "time", nested));
        }
    }
    becomes("sh -c 'PASSWORD=abc ./app'", "sh -c 'PASSWORD=$REDACTED ./app'");
    becomes("--cflags \"-DAPI_KEY=abc -O2\"", "--cflags \"-DAPI_KEY=$REDACTED -O2\"");
}

TEST(a_url_loses_its_login_and_signed_parameters) {
    becomes("https://bob:a@b@example.invalid/x@1", "https://$REDACTED@example.invalid/x@1");
    becomes("https://bob:a/b@example.invalid/", "https://$REDACTED@example.invalid/");
    becomes("https://abc@example.invalid/ redis://:abc@db:1",
            "https://$REDACTED@example.invalid/ redis://$REDACTED@db:1");
    becomes("https://example.invalid/?n=1&access_token=abc&X-Amz-Signature=def&m=2",
            "https://example.invalid/?n=1&access_token=$REDACTED&X-Amz-Signature=$REDACTED&m=2");
    survives("https://example.invalid:8080/package@1.0 ssh://git@example.invalid/a.git file:///a/b@c");
}

TEST(a_token_of_a_known_shape_needs_no_name) {
    const Words prefixes = WORDS("hf_", "ghp_", "sk-proj-", "AKIA", "nvapi-", "eyJ");
    EACH (prefix, prefixes)
        becomes(format("app %sA1B2C3D4E5F6G7H8 x", *prefix), "app $REDACTED x");
    becomes(format("-----BEGIN RSA %s-----\nabc\n-----END", "PRIVATE KEY"),
            format("-----BEGIN RSA %s-----$REDACTED-----END", "PRIVATE KEY"));
    survives("hf_transfer_download_helper sk-learn-benchmarks");
}

TEST(ordinary_options_and_messages_survive) {
    survives(
        "-DN=512 --max-tokens=5 --max-new-tokens 128 --eos-token=END --tokenizer=gpt2 --token-budget=4096");
    survives("-DKEY_SIZE=256 -DUSE_PASSWORD=1 --sort-key=name --key=2 --pass=3 --keyword=x --author=x "
             "--bypass=all");
    survives(
        "--password-file=p.txt --key=/etc/ssl/a.pem --token=$HF_TOKEN --no-password db --password --verbose");
    survives("docker run -u 1000:1000 -p 80:80; nvcc -gencode arch=compute_90,code=sm_90 -lsecret main.c; "
             "mkdir -p x");
    survives(
        "libsecret-1.so.0: cannot open shared object file\nerror: unexpected token: else\nstd::key::type");
    survives("export LD_LIBRARY_PATH=/opt/token:/opt/secret:/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
}

TEST(different_values_stay_different_and_equal_ones_equal) {
    assert_string_not_equal(scrubbed("app --token=one"), scrubbed("app --token=two"));
    assert_string_equal(scrubbed("app --token=one"), scrubbed("app --token=one"));
    assert_string_not_equal(scrubbed("/home/ann/app"), scrubbed("/home/bea/app"));
    assert_string_not_equal(scrubbed("GPU-11111111-aaaa"), scrubbed("GPU-22222222-aaaa"));
}

TEST(a_name_is_replaced_only_where_it_is_that_name) {
    privacy_alias("solver", "$USER");
    privacy_alias("n17", "$HOSTNAME");
    becomes("solver@n17:~ --user=solver on n17. n17.example.org",
            "$USER@$HOSTNAME:~ --user=$USER on $HOSTNAME. $HOSTNAME.example.org");
    becomes("-L/x/solver01/lib /tmp/pytest-of-solver/a /x/n17",
            "-L/x/${USER}01/lib /tmp/pytest-of-$USER/a /x/$HOSTNAME");
    survives("/x/libfast_solver.so.1 /x/solver.so.1.2 libsolver.a -lsolver -lmy_solver --solver "
             "--solver-steps=3 -Dsolver=1");
    survives("solver_init resolver solvers ./fast_solver /x/solvers/a /x/n170/a libk_n17.so solver.cu");
}

TEST(an_everyday_word_is_a_name_only_where_it_can_be_nothing_else) {
    privacy_alias("cuda", "$HOSTNAME");
    privacy_alias("static", "$USER");
    survives("/usr/local/cuda/lib64/libcublas_static.a -static --linkages static: no cuda device");
    becomes("static@cuda", "$USER@$HOSTNAME");
    privacy_alias("will", "$USER");
    becomes("/data/will/a will fail", "/data/$USER/a will fail");
}

TEST(other_peoples_folders_lose_their_names) {
    becomes("~lee/lib /nethome/lee /home1/01234/lee/x", "~$OWNER/lib /nethome/$OWNER /home1/$OWNER/$OWNER/x");
    survives("~/lib ~Matrix() a.c~old/x");
    becomes(
        "-I/scratch/lee/x:/mnt/home2/lee /global/homes/l/lee/x /mnt/c/Users/Lee/x /home/build",
        "-I/scratch/$OWNER/x:/mnt/home2/$OWNER /global/homes/l/$OWNER/x /mnt/c/Users/$OWNER/x /home/$OWNER");
    survives("/scratch/tmp/x /opt/java/home/lib /scratch/liba.so /opt/homebrew/lib");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_hidden_when_its_name_says_credential),
        cmocka_unit_test(the_options_of_common_tools_lose_their_passwords),
        cmocka_unit_test(a_token_in_the_path_of_a_url_is_hidden),
        cmocka_unit_test(a_password_is_hidden_whole_however_it_is_quoted),
        cmocka_unit_test(a_url_loses_its_login_and_signed_parameters),
        cmocka_unit_test(a_token_of_a_known_shape_needs_no_name),
        cmocka_unit_test(ordinary_options_and_messages_survive),
        cmocka_unit_test(different_values_stay_different_and_equal_ones_equal),
        cmocka_unit_test(a_name_is_replaced_only_where_it_is_that_name),
        cmocka_unit_test(an_everyday_word_is_a_name_only_where_it_can_be_nothing_else),
        cmocka_unit_test(other_peoples_folders_lose_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
