"""Encryption at rest for auth codes and registrar credentials. The first key encrypts; any key decrypts."""

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

from core.outbox.errors import Outage


class Unreadable(Outage):
    """Nothing is lost while the old key can still be put back, so work waits for that."""


def _keys() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])


def encrypt(secret: str) -> str:
    return _keys().encrypt(secret.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _keys().decrypt(token).decode()
    except InvalidToken:
        raise Unreadable("No key in DOMAINSEAL_ENCRYPTION_KEYS can decrypt a stored secret.") from None


def can_read(token: str) -> bool:
    try:
        decrypt(token)
    except Unreadable:
        return False
    return True


def rotate(token: str) -> str:
    return encrypt(decrypt(token))
