"""The administrator's pages for connecting an LMS."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.urls import reverse

from accounts.links import absolute_url
from lti import keys
from lti.models import Key, Platform, Registration


@admin.register(Registration)
class RegistrationAdmin(admin.ModelAdmin):
    fields = ["name"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description="Address to paste into the LMS")
        def address(registration: Registration) -> str:
            if not registration.is_open:
                return "Used" if registration.used else "Expired"
            return absolute_url(request, f"{reverse('lti:register')}?token={registration.token}")

        return ["name", address, "created_at"]


@admin.register(Platform)
class PlatformAdmin(admin.ModelAdmin):
    list_display = ["name", "issuer", "client_id", "deployments"]

    def save_model(self, request: HttpRequest, obj: Platform, form: Any, change: bool) -> None:
        keys.current_key()
        obj.keys_read_at = None
        super().save_model(request, obj, form, change)
        obj.links.hurry(lists=True)


@admin.register(Key)
class KeyAdmin(admin.ModelAdmin):
    list_display = fields = readonly_fields = ("kid", "created_at")
    actions = ["rotate"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.action(description="Rotate: sign with a new key from now on")
    def rotate(self, request: HttpRequest, _: Any) -> None:
        messages.success(request, f"Parley now signs with the key {keys.rotate()}.")
