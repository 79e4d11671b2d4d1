from tests.support.api import PASSWORD, Api


def signed_in(api, username, *role_keys):
    """Add a user, and return a client that is signed in as it. Its `id` is the user's."""
    user = api.post("/api/settings/users", {"username": username, "password": PASSWORD, "roleKeys": role_keys})
    client = Api(api.url).sign_in(username, PASSWORD)
    client.id = user["id"]
    return client


def is_signed_in(api, token):
    with Api(api.url, token) as client:
        return client.send("GET", "/api/auth/me").status_code == 200
