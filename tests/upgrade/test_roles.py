from django.contrib.auth.models import Group


def test_the_roles_that_had_enquiries_and_private_links_now_have_offers(shop):
    granted = Group.objects.filter(permissions__content_type__app_label="offers")
    assert set(granted.values_list("name", "permissions__codename")) == {
        ("Support", "view_offer"),
        ("Finance", "view_offer"),
        ("Finance", "answer_offers"),
    }
