import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_status_reasons_and_history"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="domain",
            name="domain_trigrams",
        ),
        migrations.AddField(
            model_name="domain",
            name="folded_name",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("name", models.F("display_name")), _negated=True),
                        then=django.db.models.functions.text.Replace(
                            django.db.models.functions.text.Replace(
                                django.db.models.functions.text.Replace(
                                    django.db.models.functions.text.Lower(
                                        models.Func(
                                            models.Func(
                                                models.Func(
                                                    models.F("display_name"),
                                                    output_field=models.TextField(),
                                                    template="normalize(%(expressions)s, NFD)",
                                                ),
                                                models.Value("[\\u0300-\\u036f]"),
                                                models.Value(""),
                                                models.Value("g"),
                                                function="regexp_replace",
                                                output_field=models.TextField(),
                                            ),
                                            models.Value(
                                                "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЄІҐЈЉЊЋЂЏЅÆŒςØøŁłĐđı"
                                            ),
                                            models.Value(
                                                "αβγδεζηθικλμνξοπρστυφχψωабвгдежзиклмнопрстуфхцчшщъыьэюяєіґјљњћђџѕæœσoollddi"
                                            ),
                                            function="translate",
                                            output_field=models.TextField(),
                                        )
                                    ),
                                    models.Value("ß"),
                                    models.Value("ss"),
                                    output_field=models.TextField(),
                                ),
                                models.Value("æ"),
                                models.Value("ae"),
                                output_field=models.TextField(),
                            ),
                            models.Value("œ"),
                            models.Value("oe"),
                            output_field=models.TextField(),
                        ),
                    ),
                    default=models.F("display_name"),
                    output_field=models.TextField(),
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="domain",
            name="words",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("description", ""), _negated=True),
                        then=models.Func(
                            models.Func(
                                models.Func(
                                    django.db.models.functions.text.Replace(
                                        django.db.models.functions.text.Replace(
                                            django.db.models.functions.text.Replace(
                                                django.db.models.functions.text.Lower(
                                                    models.Func(
                                                        models.Func(
                                                            models.Func(
                                                                models.F("description"),
                                                                output_field=models.TextField(),
                                                                template="normalize(%(expressions)s, NFD)",
                                                            ),
                                                            models.Value("[\\u0300-\\u036f]"),
                                                            models.Value(""),
                                                            models.Value("g"),
                                                            function="regexp_replace",
                                                            output_field=models.TextField(),
                                                        ),
                                                        models.Value(
                                                            "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЄІҐЈЉЊЋЂЏЅÆŒςØøŁłĐđı"
                                                        ),
                                                        models.Value(
                                                            "αβγδεζηθικλμνξοπρστυφχψωабвгдежзиклмнопрстуфхцчшщъыьэюяєіґјљњћђџѕæœσoollddi"
                                                        ),
                                                        function="translate",
                                                        output_field=models.TextField(),
                                                    )
                                                ),
                                                models.Value("ß"),
                                                models.Value("ss"),
                                                output_field=models.TextField(),
                                            ),
                                            models.Value("æ"),
                                            models.Value("ae"),
                                            output_field=models.TextField(),
                                        ),
                                        models.Value("œ"),
                                        models.Value("oe"),
                                        output_field=models.TextField(),
                                    ),
                                    models.Value("[^a-z0-9\\u00c0-\\u1fff\\u3040-\\ud7ff]+"),
                                    function="regexp_split_to_array",
                                    output_field=models.TextField(),
                                ),
                                models.Value(""),
                                function="array_remove",
                                output_field=models.TextField(),
                            ),
                            function="array_to_tsvector",
                            output_field=django.contrib.postgres.search.SearchVectorField(),
                        ),
                    )
                ),
                output_field=django.contrib.postgres.search.SearchVectorField(null=True),
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=django.contrib.postgres.indexes.GinIndex(
                fields=["folded_name"], name="domain_trigrams", opclasses=["gin_trgm_ops"]
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("words__isnull", False)), fields=["words"], name="domain_words"
            ),
        ),
    ]
