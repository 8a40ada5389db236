"""The administrator's pages for accounts."""

from allauth.account.models import EmailAddress
from allauth.socialaccount.admin import SocialApp, SocialToken  # registers them
from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.links import is_local_only, reset_link
from accounts.models import User
from courses.forms import GuardedForm
from teaching.classes.leavers import (
    REPLACED,
    delete_account,
    delete_ended_links,
    links_known_to,
    replace_links,
)

# Roles take the place of groups, and outside sign-ins are set up in the environment.
admin.site.unregister([Group, SocialApp, SocialToken])


class AccountForm(GuardedForm, UserChangeForm):
    seen = forms.CharField()  # the guard's field, which `fieldsets` can name only once declared
    # In one box, since the guard cannot compare a value that is split over two.
    deletion_requested_at = forms.DateTimeField(required=False)
    replace_links = forms.BooleanField(
        label="Replace known links",
        help_text="If you take either away: their classes’ join links, and invitations they saw.",
        initial=True,
        required=False,
    )


@admin.register(User)
class UserAdmin(DjangoUserAdmin):
    form = AccountForm
    list_display = ["email", "name", "is_superuser", "last_login", "deletion_requested_at"]
    list_filter = [
        "is_superuser",
        "is_active",
        "simulated",
        ("deletion_requested_at", admin.EmptyFieldListFilter),
    ]
    search_fields = ["email", "name"]
    ordering = ["email"]
    filter_horizontal = []
    readonly_fields = ["date_joined", "last_login", "invited_by"]
    fieldsets = [
        (None, {"fields": ["email", "name", "password", "seen"]}),
        ("Access", {"fields": ["is_active", "is_superuser", "replace_links"]}),
        ("History", {"fields": [*readonly_fields, "deletion_requested_at"]}),
    ]
    add_fieldsets = [(None, {"fields": ["email", "name", "password1", "password2"]})]
    actions = ["make_reset_links"]

    def save_model(
        self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool
    ) -> None:
        if "email" in form.changed_data:
            # allauth would go on accepting the old address, and sending reset links to it.
            EmailAddress.objects.filter(user_id=obj.pk).delete()
        super().save_model(request, obj, form, change)
        turned_off = form.initial.get("is_active") and not obj.is_active
        if turned_off or (form.initial.get("is_superuser") and not obj.is_superuser):
            self._end_links(request, obj, form)

    def _end_links(self, request: HttpRequest, user: User, form: forms.ModelForm) -> None:
        delete_ended_links(user)
        known = links_known_to(user, was_administrator=form.initial["is_superuser"])
        if form.cleaned_data["replace_links"] and any(known):
            replace_links(known)
            self.message_user(request, REPLACED)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        if delete_account(obj):
            self.message_user(request, REPLACED)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        with_links = [user for user in queryset if delete_account(user)]
        if with_links:
            self.message_user(request, REPLACED)

    @admin.action(description="Make password reset links")
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        links = [(user, reset_link(request, user)) for user in users.filter(simulated=False)]
        context = {"links": links, "local_only": is_local_only(request)}
        return render(request, "accounts/reset_links.html", context)
