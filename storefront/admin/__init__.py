from storefront.admin import enquiries, offers, people, private_links
from storefront.api import admin as api_tokens

__all__ = ["api_tokens", "enquiries", "offers", "people", "private_links"]
