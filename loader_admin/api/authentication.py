"""Signing a request in by its `Authorization: Token …` header."""

from django.contrib.auth.models import User
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from rest_framework.exceptions import AuthenticationFailed

from loader_admin.models import ApiToken
from loader_admin.services.accounts.tokens import note_use


class HashedTokenAuthentication(TokenAuthentication):
    """Knox's own lookup deletes expired tokens, and would so make a reading request wait for a load's commit."""

    keyword = "Token"  # for OpenAPI

    def authenticate_credentials(self, token: bytes) -> tuple[User, ApiToken]:
        digest = hash_token(token.decode(errors="replace"))
        found = ApiToken.objects.select_related("user").filter(digest=digest).first()
        if found is None:
            raise AuthenticationFailed("Invalid token.")
        if found.has_expired:
            raise AuthenticationFailed("This token has expired.")
        signed_in = self.validate_user(found)
        note_use(found)
        return signed_in
