// Shows only the settings that the chosen type has. A disabled control is not sent.
(() => {
  const type = document.getElementById("id_type");
  const update = () => {
    for (const control of document.querySelectorAll("[data-for-types]")) {
      control.disabled = control.closest(".field").hidden = !control.dataset.forTypes.split(" ").includes(type.value);
    }
  };

  type.addEventListener("change", update);
  addEventListener("pageshow", update);
  update();
})();
