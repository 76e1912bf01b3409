"""A source's secrets are no part of its name."""

import pytest

from tollcheck.sources.names import public_name

SECRETS = ["api_key", "apiKey", "APIKEY", "x-api-key", "key", "access_token", "accesstoken", "client_secret", "auth"]
SECRETS += ["password", "api%5Fkey", "X-Amz-Signature", "sig", "token[]", "key2", "API_KEY_ID", "secretKey"]


@pytest.mark.parametrize("parameter", SECRETS)
def test_a_secret_parameter_goes_and_the_others_stay(parameter):
    assert public_name(f"https://a.example/r?{parameter}=sesame") == "https://a.example/r"
    assert public_name(f"https://a.example/r?type=http&{parameter}=s&n=1") == "https://a.example/r?type=http&n=1"


@pytest.mark.parametrize(
    "name",
    [
        "https://a.example:8443/r?keyword=rain&author=me&design=a%20b&contact=me@a.example",
        "http://[::1]:80/@team/r",
        "crawls/a@b?key=1#2.json",
        "-",
    ],
)
def test_a_name_without_secrets_stays_as_written(name):
    assert public_name(name) == name


@pytest.mark.parametrize("user", ["me", "me:pw", "me@work:p@w", "me:p/w", "me:p#w", "me:p?w", ":pw"])
@pytest.mark.parametrize("scheme", ["https://", "HTTP://", "htps://", "https//"])
def test_the_user_and_password_go_even_from_a_mistyped_url(scheme, user):
    assert public_name(f"{scheme}{user}@a.example/r#token=1") == f"{scheme}a.example/r"
