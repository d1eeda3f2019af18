from django.dispatch import Signal

# With `changes`, the saved `SettingChange` rows. It is sent inside the change's transaction.
settings_changed = Signal()
