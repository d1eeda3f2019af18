from seller.models.logo import Logo
from seller.models.setting_change import SettingChange
from seller.models.shop_settings import BY_LANGUAGE, SECTIONS, SETTINGS, ShopSettings
from seller.models.tax_rule import TaxRule

__all__ = ["BY_LANGUAGE", "SECTIONS", "SETTINGS", "Logo", "SettingChange", "ShopSettings", "TaxRule"]
