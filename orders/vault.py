"""Encryption at rest for auth codes and registrar credentials. The first key encrypts; any key decrypts."""

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings


def _keys() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])


def encrypt(secret: str) -> str:
    return _keys().encrypt(secret.encode()).decode()


def decrypt(token: str) -> str:
    return _keys().decrypt(token).decode()


def rotate(token: str) -> str:
    return _keys().rotate(token).decode()
