from io import StringIO

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.fernet import Fernet
from django.core.management import call_command

from orders import vault
from orders.people import user_for

SECRET = "JBSWY3DPEHPK3PXP"


def test_second_factors_are_encrypted_and_survive_a_rotation(db, settings):
    owner, new_key = user_for("owner@example.com"), Fernet.generate_key()
    TOTP.activate(owner, SECRET)
    codes = RecoveryCodes.activate(owner).get_unused_codes()
    assert SECRET not in str(list(Authenticator.objects.values()))

    settings.ENCRYPTION_KEYS = [new_key, *settings.ENCRYPTION_KEYS]
    call_command("rotate_keys", stdout=StringIO())
    settings.ENCRYPTION_KEYS = [new_key]
    assert vault.decrypt(Authenticator.objects.get(type="totp").data["secret"]) == SECRET
    assert Authenticator.objects.get(type="recovery_codes").wrap().get_unused_codes() == codes
