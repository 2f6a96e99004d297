// The words by which a control or an address says that it changes something. Accents and case do not matter.
// A row is a language or a subject. Only imperatives and infinitives belong here: "Deleted items" is a place.

/** Splits names, identifiers and slugs alike: "deleteItem", "delete_item" and "Délete item" give the same words. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFC")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return plain.toLowerCase().match(/[\p{L}\p{M}]+|\d+/gu) ?? [];
}

/** Words, and phrases with a hyphen between their words. */
class Vocabulary {
  readonly #phrases: Set<string>;

  constructor(list: string) {
    this.#phrases = new Set(list.split(/\s+/).map((phrase) => wordsOf(phrase).join(" ")));
    this.#phrases.delete("");
  }

  is(words: string[]): boolean {
    return this.#phrases.has(words.join(" "));
  }

  starts(words: string[]): boolean {
    return [1, 2, 3, 4].some((length) => this.is(words.slice(0, length)));
  }

  ends(words: string[]): boolean {
    return [1, 2, 3].some((length) => this.is(words.slice(-length)));
  }

  isIn(words: string[]): boolean {
    return words.some((_, index) => this.starts(words.slice(index, index + 4)));
  }
}

/** These count wherever they stand in a name. */
export const DESTRUCTIVE = new Vocabulary(`
  delete remove destroy erase purge wipe discard truncate nuke expunge flush prune revoke terminate uninstall
  deactivate unsubscribe unpublish unlink unfollow unfriend disconnect reset clear-all empty-trash empty-the empty-cart
  empty-bin empty-basket empty-folder move-to-trash move-to-bin throw-away get-rid close-account close-my factory-reset
  logout log-out logoff log-off signout sign-out sign-off log-me-out sign-me-out end-session
  löschen loeschen lösche entfernen verwerfen leeren zurücksetzen abmelden ausloggen stornieren kündigen deaktivieren
  supprimer supprimez effacer effacez retirer enlever détruire vider réinitialiser déconnexion déconnecter désabonner
  eliminar elimina elimine borrar borra quitar suprimir vaciar restablecer cerrar-sesión desconectar salir desactivar
  excluir apagar deletar esvaziar redefinir sair terminar-sessão encerrar-sessão desativar
  cancella cancellare eliminare rimuovi rimuovere svuota esci disconnetti
  verwijderen verwijder uitloggen afmelden
  radera ta-bort logga-ut slet slett fjern log-ud logg-ut poista kirjaudu-ulos
  usuń usunąć skasuj wyczyść wyloguj smazat odstranit vymazat odhlásit zmazať obriši izbriši
  törlés töröl kijelentkezés șterge deconectare sil kaldır çıkış oturumu-kapat
  hapus keluar xóa đăng-xuất διαγραφή αποσύνδεση
  удалить удали стереть очистить сбросить выйти выход видалити вийти изтрий
  حذف احذف إزالة مسح خروج מחק מחיקה הסר התנתק हटाएं हटाएँ हटाओ मिटाएं मिटाएँ लॉग-आउट`);

/** These count as the first word of a name, or the last of a short one. */
export const CHANGING = new Vocabulary(`
  save submit send resend approve reject accept decline deny publish restore revert rollback roll-back undo undelete
  unarchive toggle enable disable activate suspend ban unban unblock unlock kick kill promote demote assign unassign
  mark-as mark-all mark-read mark-unread mark-done mark-complete mark-paid
  set-as make-default make-admin increment decrement increase decrease upvote downvote unlike unpin unstar reopen
  resolve refund withdraw redeem merge duplicate clone regenerate restart reboot shutdown shut-down deploy execute
  clear pay place-order buy-now order-now book-now add-to move-to move-up move-down check-in opt-out
  speichern senden absenden genehmigen ablehnen veröffentlichen archivieren bestätigen aktivieren sperren bezahlen
  enregistrer envoyer valider approuver refuser publier archiver confirmer activer désactiver payer
  guardar enviar aprobar rechazar publicar archivar confirmar activar marcar pagar salvar aprovar arquivar limpar
  salva invia approva rifiuta pubblica archivia conferma opslaan verzenden goedkeuren archiveren spara lagre
  zapisz wyślij zatwierdź uložit kaydet gönder onayla simpan kirim
  сохранить отправить одобрить отклонить опубликовать подтвердить оплатить зберегти حفظ إرسال שמור`);

/** On a plain link these usually open a form. They count on a button, in a script's call, or aimed at a record. */
export const OPENING = new Vocabulary(`
  add create insert update set rename move cancel confirm subscribe join leave invite transfer buy purchase reserve
  import sync run reorder upgrade downgrade finish dismiss hide void
  hinzufügen erstellen ajouter créer annuler añadir agregar crear cancelar adicionar criar remover aggiungi annulla toevoegen
  dodaj anuluj ekle добавить создать отменить`);

/** These also name places and states. They count on a button, or aimed at a record. */
export const AMBIGUOUS = new Vocabulary(`
  archive trash bin spam like vote star favorite favourite bookmark pin flag follow block lock mute close complete done
  drop empty stop mark wissen gem papierkorb corbeille papelera lixeira cestino`);

/** These count only as the whole name of a button. */
export const BUTTON_NAMES = new Vocabulary("post order book reply comment apply checkout check-out del");

/** Scripts that put no space between words, or join endings to them. What follows or precedes tells a state from an order. */
export const UNSPACED =
  /(?<![已被])(删除|刪除|移除|清空|清除|注销|註銷|登出|退出|重置|保存|儲存|提交|发送|發送|批准|拒绝|取消订|停用|禁用|削除|消去|ログアウト|サインアウト|退会|解約|送信|承認|リセット|삭제|제거|로그아웃|탈퇴|저장|초기화|ลบ|ออกจากระบบ)(?!済|され|した|된|됨|记录$|履歴)/;
export const UNSPACED_TITLE = /如何|怎么|怎样|怎麼|为什么|方法|とは|방법|วิธี/;

/** How the title of an article begins. */
export const TITLES = new Vocabulary(`
  how why what when where which who should can does is tips ways guide learn about
  wie warum comment-faire pourquoi cómo por-qué come perché hoe jak как почему`);

/** Folders that hold things to read. */
export const READING = new Vocabulary(`
  blog blogs article articles news help docs doc documentation guide guides faq kb wiki support tutorial
  tutorials questions recipes stories tips learn`);

/** What an app's own commands act on, and an article's title seldom does. */
export const RECORDS = new Vocabulary(`
  all my this old selected everything account data record records item items draft drafts post posts article articles
  comment comments user users page pages file files`);

/** What can be cleared, reset or toggled with no change to any data. */
export const VIEW_PARTS = new Vocabulary(`
  filter filters search sort sorting zoom view theme menu sidebar navigation nav dark-mode selection details
  fullscreen dialog modal panel password-visibility`);

export const FILLERS = new Vocabulary("all the this a my now please quick bulk do yes");
export const ASSENTS = new Vocabulary(
  "yes ok okay sure continue proceed go-ahead i-understand ja oui sí sim tak да 是 确定 はい 예 확인",
);
export const DISMISSALS = new Vocabulary("cancel close dismiss x annuler cancelar annulla anuluj отменить");

/** As icon fonts, classes and file names have them. */
export const DESTRUCTIVE_ICONS = new Vocabulary(`
  delete del remove destroy erase eraser purge logout log-out signout sign-out box-arrow-right right-from-bracket
  exit-to-app power-off`);
export const BIN_ICONS = new Vocabulary("trash trashcan bin dustbin wastebasket garbage rubbish");
export const CHANGE_ICONS = new Vocabulary(`
  archive ban save floppy send paper-plane heart star thumbs thumb like vote upvote check checkmark done plus add minus
  pin flag bookmark lock unlock undo restore danger destructive`);
export const CLOSE_ICONS = new Vocabulary("x xmark times close cross cancel clear");
export const CHANGE_SYMBOLS = /[🗑🚮❌❎⛔🚫🧹💣🔥🚪⏻💾✅✓✔☑👍👎❤♥♡⭐★☆📌🚩🔒➕➖]|^[+−-]\s?1?$/u;
export const BIN_SYMBOLS = /[🗑🚮]/u;
export const CLOSE_SYMBOLS = /^[×✕✖✗✘⨯╳ⓧ⊗]/u;
