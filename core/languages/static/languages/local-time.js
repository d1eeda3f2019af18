// The page gives each time in the shop's zone. This gives it in the reader's own.
const language = document.documentElement.lang;
const inWords = new Intl.DateTimeFormat(language === "en" ? "en-GB" : language, {
  day: "numeric", month: "long", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime*=T]:not([title])")) {
    time.title = time.textContent;
    time.textContent = inWords.format(new Date(time.dateTime));
  }
}

showLocalTimes();
document.addEventListener("htmx:afterSettle", showLocalTimes);
