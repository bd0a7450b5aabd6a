import { Routine } from 'sumida';
import { titleCase } from 'title-case';

@Routine({ category: 'Text' })
export class StringConverter {
  /**
   * Starts each word with a capital, except for small ones such as "of".
   * @param text - a name or a heading
   * @example capitalize('mighty critical strike') // 'Mighty Critical Strike'
   * @example capitalize('rain of arrows') // 'Rain of Arrows'
   */
  static capitalize(text: string): string {
    return titleCase(text);
  }
}
