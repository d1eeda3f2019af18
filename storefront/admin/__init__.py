from storefront.admin import enquiries, offers, people, private_links, tokens

__all__ = ["enquiries", "offers", "people", "private_links", "tokens"]
